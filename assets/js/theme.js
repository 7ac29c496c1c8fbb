// Light or dark. The theme is the viewer's own, so it is not in the link. An iframe may have no storage.
import { on } from "./dom.js";

const root = document.documentElement;
root.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
try {
  root.dataset.theme = localStorage.theme ?? root.dataset.theme;
} catch {}
on("click", "[data-theme-switch]", () => {
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
  try {
    localStorage.theme = root.dataset.theme;
  } catch {}
});
