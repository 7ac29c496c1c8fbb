// The panels' plots.
import { change } from "./changes.js";
import { reportFault } from "./notices.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };
const drawn = new WeakMap(); // plot -> its figure's JSON
const libraries = new WeakMap(); // for the plots that are not flat
const sizes = new WeakMap();

const sizeOf = (plot) => `${plot.offsetWidth} ${plot.offsetHeight}`;

// A plot that leaves the page shrinks to nothing, so this hears of that too.
const resizer = new ResizeObserver((entries) => {
  for (const { target: plot } of entries) {
    if (!plot.isConnected) {
      resizer.unobserve(plot);
      (libraries.get(plot) ?? Plotly).purge(plot);
    } else if (plot.offsetWidth && sizes.get(plot) !== sizeOf(plot)) {
      sizes.set(plot, sizeOf(plot));
      (libraries.get(plot) ?? Plotly).Plots.resize(plot).catch(() => {}); // it may be closed before it is redrawn
    }
  }
});

// The bundle for three dimensions is large, so it loads with the first figure that needs it. It would take Plotly's name.
let solid = null;
function loadSolid() {
  const flat = Plotly;
  return (solid ??= import("../vendor/plotly-gl3d-4.1.1.min.js")
    .then(() => window.Plotly, (error) => Promise.reject(error, (solid = null)))
    .finally(() => (window.Plotly = flat)));
}

async function drawSolid(plot, figure) {
  libraries.set(plot, await loadSolid());
  await libraries.get(plot).react(plot, { ...figure, config: { ...CONFIG, scrollZoom: false } });
  sizes.set(plot, sizeOf(plot));
  resizer.observe(plot);
}

export function drawPlot(plot, figure) {
  const [text, fresh] = [JSON.stringify(figure), !drawn.has(plot)];
  if (drawn.get(plot) === text) return;
  drawn.set(plot, text);
  if (figure.layout.scene) return drawSolid(plot, figure).catch(reportFault);
  Plotly.react(plot, { ...figure, config: CONFIG });
  if (!fresh) return;
  sizes.set(plot, sizeOf(plot));
  resizer.observe(plot);
  // A trace's `meta` may say what a click on it sets: fixed values, and a field for the point's customdata.
  plot.on("plotly_click", ({ points: [{ data, customdata }] }) => {
    if (data.meta?.field) change("set", { ...data.meta.set, [data.meta.field]: customdata });
  });
}
