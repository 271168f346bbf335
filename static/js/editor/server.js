// Posts the editor's fields without leaving the page, so that no failure takes away what was typed.
import { csrfToken } from "../forms.js";

const TIMEOUT = 120_000;
const KEPT = "All that you typed is still here.";

/** Resolves to the server's answer, or to `{ failure }` with a sentence for the page. */
export async function post(fields, extra) {
  const body = new URLSearchParams([...fields, ...Object.entries(extra)]);
  const headers = { "X-CSRFToken": csrfToken(), "X-Requested-With": "editor" };
  try {
    const response = await fetch(location.pathname, { method: "POST", body, headers, signal: AbortSignal.timeout(TIMEOUT) });
    if (response.ok) {
      document.getElementById("login-expired").hidden = true;
      return await response.json();
    }
    if (response.status === 401) {
      document.dispatchEvent(new Event("login:expired"));
      return { failure: `Your login has expired. Log in in a new tab, then try again. ${KEPT}` };
    }
    const causes = { 403: "You may not make this change, or not any more", 404: "What you are editing is gone" };
    return { failure: `${causes[response.status] ?? `Modelward answered with error ${response.status}; try again`}. ${KEPT}` };
  } catch {
    return { failure: `Modelward did not answer; try again. ${KEPT}` };
  }
}
