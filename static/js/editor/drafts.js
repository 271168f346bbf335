// Keeps what is typed in this browser, for each user and page, until it has been proposed or is a week old.

const PREFIX = "modelward.draft.";
const KEPT_FOR = 7 * 86400 * 1000;
const like = new URLSearchParams(location.search).get("like");
/** The editor's own address, without the plan that it may be showing. */
export const address = location.pathname + (like ? `?${new URLSearchParams({ like })}` : "");
const key = `${PREFIX}${document.getElementById("editor").dataset.user}${address}`;

// Storage may be full or switched off. The browser then asks before the page is left.
let isUnsaved = false;
window.addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());

export function saveDraft(fields) {
  try {
    localStorage.setItem(key, JSON.stringify({ at: Date.now(), fields: String(fields) }));
    isUnsaved = false;
  } catch {
    isUnsaved = true;
  }
}

export function dropDraft() {
  isUnsaved = false;
  try {
    localStorage.removeItem(key);
  } catch {
    // Then nothing was saved either.
  }
}

export function savedDraft() {
  try {
    for (const name of Object.keys(localStorage).filter((each) => each.startsWith(PREFIX))) {
      if (JSON.parse(localStorage.getItem(name)).at < Date.now() - KEPT_FOR) localStorage.removeItem(name);
    }
    const draft = JSON.parse(localStorage.getItem(key));
    return draft && { at: new Date(draft.at), fields: new URLSearchParams(draft.fields) };
  } catch {
    return null;
  }
}
