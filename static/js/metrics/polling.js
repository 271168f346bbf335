// Loads something again and again: one request at a time, and none while the tab is hidden.

const LOGGED_OUT_SECONDS = 30;
let isLoggedOut = false;

/** `load(signal)` returns the seconds until its next turn. The result is a function that starts a turn now. */
export function poll(load) {
  let timer, current;
  async function turn() {
    clearTimeout(timer);
    current?.abort();
    const { signal } = (current = new AbortController());
    const seconds = await load(signal);
    const pause = isLoggedOut ? Math.max(seconds, LOGGED_OUT_SECONDS) : seconds;
    if (!signal.aborted) timer = setTimeout(() => document.hidden || turn(), pause * 1000);
  }
  document.addEventListener("visibilitychange", () => document.hidden || turn());
  turn();
  return turn;
}

/** The status and the body. Status 0 is no usable answer at all. */
export async function getJson(url, signal) {
  try {
    const response = await fetch(url, { signal, headers: { "X-Requested-With": "fetch" } });
    isLoggedOut = response.status === 401;
    if (isLoggedOut) {
      document.dispatchEvent(new Event("login:expired"));
      return { status: 401, body: {} };
    }
    return { status: response.status, body: await response.json() };
  } catch {
    return { status: 0, body: {} };
  }
}
