// Loads something again and again: one request at a time, and none while the tab is hidden.

/** `load(signal)` returns the seconds until its next turn. The result is a function that starts a turn now. */
export function poll(load) {
  let timer, current;
  async function turn() {
    clearTimeout(timer);
    current?.abort();
    const { signal } = (current = new AbortController());
    const seconds = await load(signal);
    if (!signal.aborted) timer = setTimeout(() => document.hidden || turn(), seconds * 1000);
  }
  document.addEventListener("visibilitychange", () => document.hidden || turn());
  turn();
  return turn;
}

/** The status and the body. Status 0 is no usable answer at all. */
export async function getJson(url, signal) {
  try {
    const response = await fetch(url, { signal });
    if (response.redirected) location.reload(); // to the login page
    return { status: response.status, body: await response.json() };
  } catch {
    return { status: 0, body: {} };
  }
}
