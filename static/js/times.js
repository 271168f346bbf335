// Shows each <time> in the reader's own zone, or with data-relative as a distance from now.

const inFull = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const inShort = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const UNITS = [[86400, "d"], [3600, "h"], [60, "min"]];
const LONGEST_DISTANCE = 14 * 86400;

function distance(at) {
  const seconds = (Date.now() - at) / 1000;
  if (Math.abs(seconds) > LONGEST_DISTANCE) return inShort.format(at);
  const [size, unit] = UNITS.find(([each]) => Math.abs(seconds) >= each) ?? [];
  if (!size) return seconds < -5 ? "in under a minute" : "just now";
  const amount = `${Math.round(Math.abs(seconds) / size)} ${unit}`;
  return seconds > 0 ? `${amount} ago` : `in ${amount}`;
}

export function localise(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    const at = new Date(time.dateTime);
    if (Number.isNaN(at.valueOf())) continue;
    const text = "relative" in time.dataset ? distance(at) : inShort.format(at);
    time.title = inFull.format(at);
    if (time.textContent !== text) time.textContent = text;
  }
}

htmx.onLoad(localise);
setInterval(() => document.hidden || localise(document), 20_000);
