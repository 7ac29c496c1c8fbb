// Drawing the main plot. A slider mostly changes a few curves and the scale of a strip, and Plotly would redraw every
// axis and point for that. So those curves alone are redrawn, and Dash gets the whole figure once the slider rests.
// Rescaling a strip rests on the internals of the Plotly in assets/vendor, and tests/browser/test_first_screen.py checks it.
import { mainPlot, setFigure } from "./dash.js";

const REST_MS = 700;
const STRIPS = { yaxis2: ".y2tick text", yaxis3: ".y3tick text" };
const AT_ONCE = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
let last = null; // {frame, traces}, as text: Plotly changes the objects that it is given
let isDrawing = false;
let timer = null;

// All that must stay the same. A strip's ticks must stay in their places, but may be for other values.
function frameOf({ data, layout }) {
  const fixed = { ...layout, meta: null };
  for (const name of Object.keys(STRIPS).filter((name) => layout[name]?.ticktext)) {
    const { range: [low, high], tickvals } = layout[name];
    fixed[name] = { ...layout[name], range: null, ticktext: null, tickvals: tickvals.map((tick) => ((tick - low) / (high - low)).toFixed(3)) };
  }
  return JSON.stringify([fixed, data.map((trace) => (trace.mode === "lines" ? { ...trace, x: null, y: null, name: null } : trace))]);
}

function drawWhole(figure) {
  isDrawing = true;
  mainPlot()?.once?.("plotly_afterplot", () => (isDrawing = false));
  setFigure(figure);
}

export function drawMain(figure) {
  const [plot, before] = [mainPlot(), last];
  last = { frame: frameOf(figure), traces: figure.data.map((trace) => JSON.stringify(trace)) };
  const changed = [...last.traces.keys()].filter((k) => last.traces[k] !== before?.traces[k]);
  clearTimeout(timer);
  if (isDrawing || last.frame !== before?.frame || !changed.length) return drawWhole(figure);
  for (const k of changed) plot.data[k] = JSON.parse(last.traces[k]);
  plot.layout.meta = figure.layout.meta;
  for (const [name, labels] of Object.entries(STRIPS).filter(([name]) => figure.layout[name]?.ticktext)) {
    plot.layout[name] = structuredClone(figure.layout[name]);
    Object.assign(plot._fullLayout[name], { range: [...figure.layout[name].range] }).setScale();
    plot.querySelectorAll(labels).forEach((label, k) => (label.textContent = figure.layout[name].ticktext[k]));
  }
  Plotly.animate(plot, { data: changed.map(() => ({})), traces: changed }, AT_ONCE).catch(() => {}); // the next may cut it short
  plot.emit("plotly_afterplot"); // with no duration the curves are drawn by now, and only a whole redraw would say so
  timer = setTimeout(drawWhole, REST_MS, figure);
}
