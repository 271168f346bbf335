// Fills the fleet list's traffic cells from one request, and again whenever its rows change.
import { format } from "./format.js";
import { getJson, poll } from "./polling.js";

const WORDS = { no_data: "no data", error: "error", unsupported: "n/a" };
const UNANSWERED = { state: "error", points: [], detail: "Modelward did not answer." };
const [WIDTH, HEIGHT] = [64, 13];
const rows = new Map();
let asked = "";

const cells = () => [...document.querySelectorAll("[data-traffic]")];
const shownIds = () => [...new Set(cells().map(({ dataset }) => dataset.service))];

async function load(signal) {
  const ids = shownIds();
  asked = ids.toSorted().join();
  if (!ids.length) return 5;
  const { status, body } = await getJson(`/metrics/traffic/?services=${ids}`, signal);
  if (signal.aborted) return 0;
  for (const id of ids) {
    if (status !== 200) rows.set(id, { requests: UNANSWERED, errors: UNANSWERED, latency: UNANSWERED });
    else if (id in body) rows.set(id, body[id]);
  }
  fill();
  // The rows of a Prometheus that is still being asked come later.
  return status === 200 && ids.some((id) => !(id in body)) ? 1 : 5;
}

function fill() {
  for (const element of cells()) {
    const column = element.dataset.traffic;
    const cell = rows.get(element.dataset.service)?.[column];
    if (!cell) continue;
    const value = document.createElement("span");
    value.textContent = WORDS[cell.state] ?? format(cell.value, column === "latency" ? "seconds" : "per_second");
    if (cell.partial) value.prepend("~");
    if (column === "latency" && cell.state === "ok") {
      value.append(" ", Object.assign(document.createElement("small"), { textContent: cell.name }));
    }
    element.dataset.state = cell.state;
    element.toggleAttribute("data-zero", cell.value === 0);
    element.title = cell.partial ? "Prometheus warned that some data is missing." : cell.detail;
    element.replaceChildren(...(column === "requests" && cell.state === "ok" ? [sparkline(cell.points)] : []), value);
  }
}

function sparkline(points) {
  const largest = Math.max(...points.map(([, value]) => value ?? 0)) || 1;
  const steps = points.map(([, value], at) => {
    if (value === null) return "";
    const place = `${((at / (points.length - 1)) * WIDTH).toFixed(1)} ${((1 - value / largest) * HEIGHT).toFixed(1)}`;
    return (points[at - 1]?.[1] ?? null) === null ? `M${place}h0` : `L${place}`;
  });
  const [svg, path] = ["svg", "path"].map((name) => document.createElementNS("http://www.w3.org/2000/svg", name));
  svg.setAttribute("viewBox", `-1 -1 ${WIDTH + 2} ${HEIGHT + 2}`);
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", steps.join(""));
  svg.append(path);
  return svg;
}

const loadNow = poll(load);
document.addEventListener("live:updated", () => {
  fill();
  if (shownIds().toSorted().join() !== asked) loadNow();
});
