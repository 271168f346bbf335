// A service's panels: they refresh in place, share one zoom, and keep their choices in the address.
import { CONFIG, figure } from "./figure.js";
import { format } from "./format.js";
import { getJson, poll } from "./polling.js";

const CHOICES = ["range", "split", "compare"];
const TONES = { prometheus_failed: "bad", some_targets_down: "warn", no_target: "warn", no_metrics: "warn" };
const root = document.getElementById("charts");
const grid = root.querySelector(".panels");
const controls = document.getElementById("chart-controls");
const notice = document.getElementById("chart-notice");
const remedy = document.getElementById("chart-remedy");
const part = (element, name) => element.querySelector(`[data-part=${name}]`);

let charts = null;
let zoom = null;
let dragging = false;
let plotlyAsked = false;
let eventsUrl = null;

// It is large, so it loads only once the page has, and only when there is something to draw.
function loadPlotly() {
  if (plotlyAsked) return;
  plotlyAsked = true;
  const onerror = () => {
    plotlyAsked = false;
    say("The chart library did not load. It will be tried again.", "bad");
  };
  const add = () => document.head.append(Object.assign(document.createElement("script"), { src: root.dataset.plotly, onload: draw, onerror }));
  if (document.readyState === "complete") add();
  else addEventListener("load", add);
}

function chosen() {
  return new URLSearchParams([...new URLSearchParams(location.search)].filter(([name]) => CHOICES.includes(name)));
}

async function load(signal) {
  const { status, body } = await getJson(`${root.dataset.source}?${chosen()}`, signal);
  if (signal.aborted || status === 202) return 0.5;
  root.removeAttribute("aria-busy");
  root.classList.toggle("stale", status !== 200);
  // The page's banner speaks of an expired login.
  if (status === 401) return 10;
  if (status !== 200) {
    say(body.detail ?? "The charts could not be refreshed, so they may be out of date.", "bad");
    return 10;
  }
  const changed = JSON.stringify(body) !== JSON.stringify(charts);
  charts = body;
  say(body.problem?.detail, TONES[body.problem?.reason] ?? "quiet", body.fix);
  quotePodEvent(body.events);
  if (changed) draw();
  return Math.min(Math.max((body.end - body.start) / 300, 3), body.problem ? 10 : 60);
}

function say(text, tone, fix) {
  notice.hidden = !text;
  notice.className = `notice ${tone}`;
  const [words, link] = notice.children;
  if (words.textContent !== (text ?? "")) words.textContent = text ?? "";
  link.hidden = !fix || fix.post;
  remedy.hidden = !fix?.post;
  if (fix?.post) [remedy.action, remedy.querySelector("button").textContent] = [fix.url, fix.text];
  else if (fix) Object.assign(link, { href: fix.url, textContent: fix.text });
}

// Once for each trouble, since it asks the cluster.
async function quotePodEvent(url) {
  if (url === eventsUrl) return;
  eventsUrl = url;
  const quote = document.getElementById("pod-event");
  quote.hidden = true;
  // The scheduler's event explains nothing here, and may be written after the kubelet's.
  const event = url && (await getJson(url)).body.results?.find(({ kind, reason }) => kind === "Pod" && reason !== "Scheduled");
  if (event && url === eventsUrl) Object.assign(quote, { hidden: false, textContent: `The pods' latest event: ${event.message}` });
}

function draw() {
  if (!charts || dragging) return;
  for (const element of [...grid.children]) {
    if (!charts.panels.some(({ id }) => id === element.dataset.panel)) {
      window.Plotly?.purge(part(element, "plot"));
      element.remove();
    }
  }
  const elements = charts.panels.map(placePanel);
  charts.panels.forEach((panel, position) => drawPanel(elements[position], panel));
  showChoices();
}

function placePanel(panel, position) {
  const element = grid.querySelector(`[data-panel="${panel.id}"]`) ?? root.querySelector("template").content.firstElementChild.cloneNode(true);
  element.dataset.panel = panel.id;
  element.dataset.state = panel.state;
  if (grid.children[position] !== element) grid.insertBefore(element, grid.children[position] ?? null);
  return element;
}

function drawPanel(element, panel) {
  const plot = part(element, "plot");
  element.querySelector("h3").textContent = panel.title;
  part(element, "partial").hidden = !panel.partial;
  part(element, "detail").textContent = panel.detail;
  // The notice above says it once for all of them.
  element.classList.toggle("explained", panel.state !== "ok" && panel.detail === charts.problem?.detail);
  part(element, "latest").replaceChildren(...latest(panel));
  if (panel.state !== "ok") return window.Plotly?.purge(plot);
  if (!window.Plotly) return loadPlotly();
  const fresh = !plot.data;
  const { data, layout } = figure(panel, charts, zoom, isBrokenDown(), plot.clientWidth);
  Plotly.react(plot, data, layout, CONFIG);
  if (!fresh) return;
  plot.on("plotly_relayout", (change) => {
    if ("xaxis.range[0]" in change || "xaxis.range[1]" in change) setZoom([...plot.layout.xaxis.range]);
  });
  plot.on("plotly_doubleclick", () => setZoom(null));
}

const isBrokenDown = () => chosen().has("split") || chosen().has("compare");

function latest({ id, series, unit }) {
  const main = isBrokenDown() ? null : (series.find(({ name }) => name === "p95") ?? series[0]);
  const value = main?.points.at(-1)[1] ?? null;
  if (value === null) return [];
  return [Object.assign(document.createElement("small"), { textContent: main.name === id ? "" : main.name }), ` ${format(value, unit)}`];
}

function setZoom(range) {
  zoom = range;
  // Not from inside Plotly's own event.
  setTimeout(draw);
}

function showChoices() {
  const ranges = controls.querySelector(".segments");
  if (!ranges) return;
  const choices = chosen();
  for (const button of ranges.children) button.ariaPressed = button.value === (choices.get("range") ?? ranges.dataset.default);
  for (const select of controls.querySelectorAll("select:not(:focus)")) select.value = choices.get(select.name) ?? "";
  controls.querySelector("[name=unzoom]").hidden = !zoom;
  controls.querySelector("[data-csv]").search = choices;
}

function choose({ name, value }) {
  const address = new URL(location);
  if (value) address.searchParams.set(name, value);
  else address.searchParams.delete(name);
  history.replaceState(null, "", address);
  if (name === "range") zoom = null;
  root.ariaBusy = true;
  showChoices();
  loadNow();
}

const loadNow = poll(load);
controls.addEventListener("htmx:afterSwap", showChoices);
controls.addEventListener("change", ({ target }) => choose(target));
controls.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.name === "range") choose(button);
  if (button?.name === "unzoom") setZoom(null);
});
// A redraw would take the zoom box from under the pointer.
grid.addEventListener("pointerdown", ({ button }) => (dragging = button === 0));
for (const name of ["pointerup", "pointercancel"]) document.addEventListener(name, () => (dragging = false));
document.addEventListener("themechange", draw);
let width = grid.clientWidth;
new ResizeObserver(() => {
  if (width !== grid.clientWidth) requestAnimationFrame(draw);
  width = grid.clientWidth;
}).observe(grid);
