// The pieces of text on the page that are clipped, that overlap others, or that lie off the screen.
// With `whole`, the page must fit the window. Otherwise it may scroll down. A formula may scroll sideways in its own box.
(whole) => {
  scrollTo(0, 0); // or the page would lie under the header
  const faults = [];
  const pieces = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const seen = { opacityProperty: true, visibilityProperty: true, contentVisibilityAuto: true };
  const name = (node) => `"${node.textContent.trim().slice(0, 30)}" in #${node.parentElement.closest("[id]")?.id}`;
  for (let node; (node = walker.nextNode()); ) {
    const parent = node.parentElement;
    if (!node.textContent.trim() || !parent.checkVisibility(seen) || parent.closest(".unseen, option, textarea, #js-plotly-tester, .hoverlayer")) continue;
    const range = document.createRange();
    range.selectNodeContents(node);
    for (const { left, right, top, bottom, width, height } of range.getClientRects()) {
      if (width < 1) continue;
      const isTurned = parent.closest("[transform*=rotate]:not([transform*='rotate(0'])");
      const [across, up] = isTurned && height > width ? [width * 0.2, 1] : [1, height * 0.22]; // a line's box is taller than its letters
      const box = { left: left + across, right: right - across, top: top + up, bottom: bottom - up };
      let isScrolledAway = false;
      for (let outer = parent; outer !== document.body && !isScrolledAway; outer = outer.parentElement) {
        const style = getComputedStyle(outer);
        if (style.overflow === "visible" && style.contain === "none" && !outer.matches(".card")) continue;
        const edge = outer.getBoundingClientRect();
        const [wide, tall] = [box.left < edge.left || box.right > edge.right, box.top < edge.top || box.bottom > edge.bottom];
        if (!edge.width || !(wide || tall)) continue;
        isScrolledAway = outer.matches(".scrolls, .equation, .formula, .code, .math") || (!whole && !wide && style.overflowY === "auto");
        if (!isScrolledAway) faults.push(`clipped: ${name(node)}`);
      }
      if (isScrolledAway) continue;
      if (box.left < 0 || box.right > innerWidth || (whole && box.bottom > innerHeight)) faults.push(`off the screen: ${name(node)}`);
      if (!parent.closest("math")) pieces.push({ node, ...box });
    }
  }
  pieces.forEach((a, k) => {
    for (const b of pieces.slice(0, k)) {
      if (a.node !== b.node && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom) faults.push(`overlap: ${name(a.node)} and ${name(b.node)}`);
    }
  });
  if (whole && document.documentElement.scrollHeight > innerHeight + 1) faults.push("the page scrolls");
  return [...new Set(faults)];
}
