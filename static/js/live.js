// An element with data-live polls with the version that it shows, and gets 204 while that still holds.
import { csrfToken } from "./forms.js";
import { morph } from "./morph.js";
import { localise } from "./times.js";

const isLive = (element) => "live" in element.dataset;

function showBanner(id, isShown) {
  const banner = document.getElementById(id);
  if (banner) banner.hidden = !isShown;
}

htmx.defineExtension("live", {
  handleSwap(style, target, fragment) {
    if (style !== "innerHTML" || !isLive(target)) return false;
    localise(fragment);
    morph(target, fragment);
    target.dispatchEvent(new Event("live:updated", { bubbles: true }));
    return [...target.children];
  },
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
  if (isLive(detail.elt)) detail.headers["X-Live-Version"] = detail.elt.dataset.live;
});

document.addEventListener("htmx:beforeRequest", (event) => {
  const { elt } = event.detail;
  if (document.hidden && isLive(elt) && elt.dataset.live) event.preventDefault();
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { xhr, target } = detail;
  if (xhr.status === 401) detail.isError = false;
  if (!isLive(target)) return;
  // What the part showed is gone or forbidden, as when its service has been deleted or a role taken away.
  if ([403, 404].includes(xhr.status)) {
    detail.isError = false;
    return window.location.reload();
  }
  target.dataset.live = xhr.getResponseHeader("X-Live-Version") ?? target.dataset.live;
});

document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  if (xhr.status) showBanner("login-expired", xhr.status === 401);
  if (xhr.status) showBanner("offline", xhr.status >= 500);
});
// An aborted request has no status either, but says nothing about the server.
for (const failure of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(failure, () => showBanner("offline", true));
}
document.addEventListener("login:expired", () => showBanner("login-expired", true));
