// One panel as a Plotly figure.
import { format, scaleFor } from "./format.js";

export const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: false };

const AXIS_WIDTH = 54;
const LETTER_WIDTH = 5.5;

const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
// Plotly reads names as HTML, and they hold label values that a server chose.
const asText = (name) => name.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
// Plotly has no time zones: it is given the browser's own clock time.
const clock = (seconds) =>
  new Date((seconds - new Date(seconds * 1000).getTimezoneOffset() * 60) * 1000).toISOString().slice(0, -1);

export function figure(panel, charts, zoom, brokenDown, width) {
  const largest = Math.max(...panel.series.map(({ points }) => Math.max(...points.map(([, value]) => value ?? 0))));
  const [size, suffix] = scaleFor(panel.unit, largest);
  const axis = { gridcolor: token("line"), zeroline: false, automargin: true, ticklabelstandoff: 4 };
  const top = (largest / size) * 1.15 || 1;
  const legendHeight = 20 * (panel.series.some(({ name }) => name.length > 12) ? Math.min(panel.series.length, 4) : 1);
  return {
    data: panel.series.map((series, position) => trace(panel, series, position, size)),
    layout: {
      uirevision: "kept",
      width,
      height: 170 + legendHeight,
      margin: { l: 44, r: 10, t: 16, b: 24 },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: token("muted") },
      hovermode: "x unified",
      hoverlabel: { bgcolor: token("surface"), bordercolor: token("line"), font: { color: token("text") }, namelength: -1 },
      showlegend: brokenDown || panel.series.length > 1 || panel.unit === "seconds",
      legend: { orientation: "h", x: 0, y: 0, yref: "container", yanchor: "bottom", maxheight: 92 },
      xaxis: {
        ...axis,
        type: "date",
        range: [...(zoom ?? [clock(charts.start), clock(charts.end)])],
        uirevision: String(zoom),
        showgrid: false,
        nticks: 5,
        tickangle: 0,
        hoverformat: "%b %-d, %H:%M:%S",
        tickformatstops: [
          { dtickrange: [null, 59_999], value: "%H:%M:%S" },
          { dtickrange: [60_000, 86_399_999], value: "%H:%M" },
          { dtickrange: [86_400_000, null], value: "%b %-d" },
        ],
      },
      yaxis: { ...axis, range: [-top / 40, top], fixedrange: true, nticks: 5, ticksuffix: suffix, exponentformat: "none" },
      shapes: charts.marks.map((mark) => shape(mark, charts)),
      annotations: legible(charts, zoom, width).map((mark) => label(mark, charts)),
    },
  };
}

function trace(panel, { name, points, compared }, position, size) {
  const color = token(panel.id === "errors" && position === 0 ? "bad" : `series-${position % 8}`);
  // A point between two gaps has no line, so it needs a dot.
  const alone = (at) => (points[at - 1]?.[1] ?? points[at + 1]?.[1] ?? null) === null;
  const dots = points.map(([, value], at) => (value !== null && alone(at) ? 5 : 0));
  return {
    type: "scatter",
    uid: encodeURIComponent(name).replace(/[^a-zA-Z0-9]/g, (character) => `_${character.charCodeAt(0)}`),
    name: asText(name),
    x: points.map(([seconds]) => clock(seconds)),
    y: points.map(([, value]) => (value === null ? null : value / size)),
    text: points.map(([, value]) => (value === null ? "" : format(value, panel.unit))),
    hovertemplate: "%{text}",
    connectgaps: false,
    mode: dots.some(Boolean) ? "lines+markers" : "lines",
    marker: { color, size: dots, opacity: 1, line: { width: 0 } },
    line: { color, width: 1.75, dash: compared ? "dot" : "solid" },
  };
}

function shape({ kind, at, until }, { end }) {
  const span = { yref: "paper", y0: 0, y1: 1, x0: clock(at), layer: "below" };
  if (kind === "drift") {
    return { ...span, type: "rect", x1: clock(until ?? end), fillcolor: token("warn-wash"), line: { color: token("warn-wash") } };
  }
  return { ...span, type: "line", x1: clock(at), line: { color: token("strong-line"), width: 1, dash: "dash" } };
}

/** The marks whose labels have room. Where two would overlap, the later one keeps its label. */
function legible({ marks, start, end }, zoom, width) {
  const seconds = zoom ? (new Date(zoom[1]) - new Date(zoom[0])) / 1000 : end - start;
  const secondsPerLetter = (seconds / Math.max(width - AXIS_WIDTH, 1)) * LETTER_WIDTH;
  const kept = [];
  for (const mark of marks.toReversed()) {
    const later = kept.findLast(({ kind }) => kind === mark.kind);
    const needed = later && ((mark.label.length + later.label.length) / 2 + 1) * secondsPerLetter;
    if (!later || later.at - mark.at >= needed) kept.push(mark);
  }
  return kept.reverse();
}

function label({ kind, at, label: text }, { start }) {
  const drift = kind === "drift";
  return {
    text,
    x: clock(Math.max(at, start)),
    xanchor: drift ? "left" : "center",
    yref: "paper",
    y: 1,
    yanchor: drift ? "top" : "bottom",
    showarrow: false,
    font: { size: 10, color: token(drift ? "warn" : "muted") },
  };
}
