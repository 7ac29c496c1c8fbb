// The views that move without the server: it sends their pictures as Plotly frames, and they are shown here.
import { all, on } from "./dom.js";

const FILM_MS = 7000;
const SLOWEST_FRAME_MS = 500;
const figures = new WeakMap(); // a panel -> the figures of its last reply
const films = new WeakMap(); // a player -> the captions that it is set to
const timers = new WeakMap();

function showFrame(panel, name) {
  for (const plot of all("[data-figure]", panel)) {
    const { data, traces } = figures.get(panel)[plot.dataset.figure].frames.find((frame) => frame.name === name);
    Plotly.restyle(plot, Object.fromEntries(["x", "y", "z"].map((key) => [key, data.map((trace) => trace[key])])), traces);
  }
}

function seek(player, step) {
  const [, slider, caption] = player.children;
  slider.value = step;
  slider.ariaValueText = caption.textContent = JSON.parse(player.dataset.captions)[step];
  showFrame(player.closest("[data-panel]"), String(step));
}

function pause(player) {
  clearInterval(timers.get(player));
  timers.delete(player);
  player.firstChild.textContent = "▶ Play";
}

function play(player) {
  const [button, slider] = player.children;
  const isOver = () => !player.isConnected || slider.value === slider.max;
  if (isOver()) seek(player, 0);
  button.textContent = "❚❚ Pause";
  const advance = () => (isOver() ? pause(player) : seek(player, slider.valueAsNumber + 1));
  timers.set(player, setInterval(advance, Math.min(FILM_MS / slider.max, SLOWEST_FRAME_MS)));
}

on("click", ".player button", ({ parentElement: player }) => (timers.has(player) ? pause(player) : play(player)));
on("input", ".player input", (slider) => (pause(slider.parentElement), seek(slider.parentElement, slider.valueAsNumber)));

on("panel-painted", "[data-panel]", (panel, { detail }) => {
  figures.set(panel, detail.figures);
  const player = panel.querySelector(".player");
  if (!player) return;
  const slider = player.children[1];
  if (films.get(player) === player.dataset.captions) return seek(player, slider.valueAsNumber); // the same film, redrawn
  films.set(player, player.dataset.captions);
  pause(player);
  slider.value = slider.max;
});
