// Saving plots as pictures, and the files that panels offer.
import { isIdle, screen } from "./changes.js";
import { all, on, wait } from "./dom.js";
import { reportFault, say, status } from "./notices.js";
import { askPanel } from "./panels.js";
import { pause } from "./requests.js";

const SLIDE = { width: 800, height: 450 }; // small, so that type and lines come out large on a slide
const NOTICE_MS = 30_000;
const PNG_SCALE = 2.4;
const LEGEND_ROW = 6; // more names than this stand in a column at the right

// A saved picture stands alone, so it takes along what the page shows beside the plot: names, and a diagram.
function picture(plot, diagram) {
  const data = plot.data.map((trace) => ({ ...trace, showlegend: Boolean(trace.name), ...(trace.colorbar && { showscale: true }) }));
  const names = data.filter((trace) => trace.showlegend).length;
  const layout = { ...plot.layout, showlegend: names > 0, paper_bgcolor: "#fff", margin: { ...plot.layout.margin, t: 36, r: 24 } };
  if (names > LEGEND_ROW) layout.legend = { font: { size: 10 } };
  if (diagram) {
    const source = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(diagram))}`;
    layout.images = [{ source, x: -0.06, y: 0.5, sizex: 0.48, sizey: 1, yanchor: "middle" }];
    layout.xaxis = { ...layout.xaxis, domain: [0.5, 1] };
  }
  return { data, layout };
}

// Over plain http, Chromium holds back any file but a few plain kinds until the user keeps it.
function save(name, content, type) {
  const href = URL.createObjectURL(new Blob(content, { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 10 * NOTICE_MS, href);
  if (isSecureContext || name.endsWith(".csv")) return;
  status(`held-${name}`, `<span>If the browser holds back ${name}, choose Keep in its downloads, or <a href="${href}" target="_blank">open it in a tab</a>.</span>`);
  setTimeout(status, NOTICE_MS, `held-${name}`, "");
}

on("click", "[data-save]", async (button) => {
  const [format, card] = [button.dataset.save, button.closest(".card")];
  for (const plot of all(".js-plotly-plot", card)) {
    const [figure, filename] = [picture(plot, card.querySelector("[data-diagram]")), plot.dataset.figure ?? "main-plot"];
    if (format === "png") await Plotly.downloadImage(figure, { ...SLIDE, format, scale: PNG_SCALE, filename });
    else save(`${filename}.svg`, [await Plotly.toImage(figure, { ...SLIDE, format, imageDataOnly: true })], "image/svg+xml");
  }
});

async function download(panel, name) {
  while (!isIdle()) await wait(20); // a formula may just have been typed
  const [{ query }, csv] = [screen, name.endsWith(".csv")];
  let reply;
  while ((reply = await askPanel("panel", panel, query, name)).more) {
    status("file", "Preparing the file…");
    await pause(reply.wait ?? 0);
  }
  status("file", "");
  if (reply.message) say(reply.message);
  else save(name, [csv ? "\ufeff" : "", reply.file], `text/${csv ? "csv" : "x-python"};charset=utf-8`); // the mark tells spreadsheets that it is UTF-8
}

on("click", "[data-file]", (button) => download(button.closest("[data-panel]").dataset.panel, button.dataset.file).catch(reportFault));
