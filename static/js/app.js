// What every page does: local times, live parts, and confirmation before a destructive button.
"use strict";

const timeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

htmx.onLoad((root) => {
  for (const time of root.querySelectorAll("time[datetime]")) {
    time.title = time.dateTime;
    time.textContent = timeFormat.format(new Date(time.dateTime));
  }
});

// An element with data-live polls with the version that it shows, and gets 204 while that still holds.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = document.querySelector("meta[name=csrf-token]").content;
  if ("live" in detail.elt.dataset) detail.headers["X-Live-Version"] = detail.elt.dataset.live;
});
document.addEventListener("htmx:beforeRequest", (event) => {
  if (document.hidden && "live" in event.detail.elt.dataset) event.preventDefault();
});
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  // What the part showed is gone, as when its service has been deleted.
  if (detail.xhr.status === 404 && "live" in detail.target.dataset) return window.location.reload();
  const version = detail.xhr.getResponseHeader("X-Live-Version");
  if (version && "live" in detail.target.dataset) detail.target.dataset.live = version;
});
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const banner = document.getElementById("offline");
  if (banner) banner.hidden = detail.xhr.status > 0 && detail.xhr.status < 500;
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = event.submitter?.dataset.confirm;
  if (question && !window.confirm(question)) return event.preventDefault();
  if (form.method === "post" && !form.elements.csrfmiddlewaretoken) {
    const value = document.querySelector("meta[name=csrf-token]").content;
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "csrfmiddlewaretoken", value }));
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("form.filters select")) target.form.requestSubmit();
});
