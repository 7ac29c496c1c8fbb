// Dash's polyfill replaces these with much slower versions, even in a browser that has them, and Plotly calls them for
// every point. This runs before it, and puts them back afterwards.
{
  const { parseFloat, parseInt } = window;
  const { trim, trimStart, trimEnd } = String.prototype;
  addEventListener("DOMContentLoaded", () => {
    for (const owner of [window, Number]) Object.assign(owner, { parseFloat, parseInt });
    Object.assign(String.prototype, { trim, trimStart, trimEnd });
  });
}
