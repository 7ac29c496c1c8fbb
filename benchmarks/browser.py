"""From a key press to the painted plot in real Chromium, beside a conventional Dash app."""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import Page, sync_playwright

from tests.browser.page import SETTLED
from tests.shared_files import SHARED, VARIABLE

from .fixed import points
from .timing import explorer

WATCH = """() => {
    const plot = document.querySelector('#main-plot .js-plotly-plot');
    const stamp = (name) => requestAnimationFrame(() => (times[name] ??= performance.now() - times.start));
    const restart = () => (window.times = {start: performance.now()});
    restart();
    for (const type of ['keydown', 'input']) addEventListener(type, restart, true);
    plot.on('plotly_afterplot', () => stamp('plot'));
    const comparison = document.getElementById('comparison');
    new MutationObserver(() => {
        if (comparison.dataset.state !== 'computing') stamp('comparison');
        if (comparison.dataset.state === 'settled') stamp('settled');
    }).observe(document.querySelector('main'), {subtree: true, attributeFilter: ['data-state']});
}"""
SLIDERS = {
    "family=gaussian&count=12": ("target-name", "family", "count", "width", "ridge", "n", "noise"),
    "family=adaptive-sigmoid&count=4": ("target-name", "count", "width", "n", "noise"),
    "task=density&count=4": ("target-name", "count", "pieces", "bandwidth", "n"),
    "task=surface&family=legendre": ("count", "n"),
    "task=surface": ("count", "n"),
    "task=density": ("target-name", "n"),
}


def fresh_target() -> str:
    return f"1.2-x*sin({random.uniform(9, 19):.6f}x)"


def settle(page: Page) -> None:
    page.wait_for_timeout(100)
    page.wait_for_function(f"() => {{ {SETTLED} }}", timeout=120_000, polling=100)
    page.wait_for_timeout(200)


def visit(page: Page, link: str) -> None:
    page.goto(link)
    settle(page)
    page.evaluate(WATCH)


def presses(page: Page, slider: str, times: int = 4) -> float:
    page.evaluate(
        "() => document.querySelectorAll('#controls details').forEach((group) => (group.open = true))"
    )
    page.focus(f"#{slider} [role=slider]")
    delays = []
    for _ in range(times):
        page.keyboard.press("ArrowRight")
        settle(page)
        delays.append(page.evaluate("times.plot"))
    return statistics.median(delays)


def sliders(page: Page, address: str) -> None:
    print("\nKey press to paint, median ms")
    for query, names in SLIDERS.items():
        figures = []
        for name in names:
            visit(
                page,
                f"{address}?{query}&seed={random.randrange(10**9)}&{urlencode({'target': fresh_target()})}",
            )
            figures.append(f"{name} {presses(page, name):.0f}")
        print(f"{query:34}{', '.join(figures)}")


def new_targets(page: Page, address: str) -> None:
    print("\nEnter on a target never seen before, at 21 parameters or 12 units of two inputs, median ms")
    for query in ("family=legendre&count=21", "count=7&intercept=0", "task=surface"):
        visit(page, f"{address}?{query}")
        runs = []
        for _ in range(7):
            page.fill("#target", fresh_target() + " cos(2y)" * ("surface" in query))
            page.keyboard.press("Enter")
            settle(page)
            runs.append(page.evaluate("[times.plot, times.comparison, times.settled]"))
        text = "{:34}main plot {:.0f}, all rows {:.0f}, rows settled {:.0f}"
        print(text.format(query, *np.median(runs, axis=0)))


def large_table(page: Page, address: str) -> None:
    print("\nA CSV of 200,000 rows")
    for query in ("count=7", "family=legendre&count=21"):
        visit(page, f"{address}?{query}")
        with tempfile.TemporaryDirectory() as folder:
            np.savetxt(Path(folder, "large.csv"), np.transpose(points(200_000)), "%.8g", ",")
            page.set_input_files("#upload input[type=file]", Path(folder, "large.csv"))
            page.wait_for_function("() => times.plot && location.search.includes('table')", polling=50)
        print(f"{query:34}upload to first plot {page.evaluate('times.plot'):.0f} ms")
    settle(page)
    print(f"{'':34}then the count slider {presses(page, 'count'):.0f} ms")


def main() -> None:
    with explorer() as (port, seconds):
        print(f"Start-up to first page: {seconds:.2f} s")
        if SHARED is None:
            print(f"Left out: the conventional Dash app. Set {VARIABLE}.")
        for family in ("legendre", "adaptive-sigmoid") if SHARED else ():
            print(f"{family}: ", end="", flush=True)
            subprocess.run(
                [sys.executable, SHARED / "tools" / "slider_to_paint.py", str(port), family], check=True
            )
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
                viewport={"width": 1366, "height": 768}
            )
            for measure in (new_targets, sliders, large_table):
                measure(page, f"http://127.0.0.1:{port}/")


if __name__ == "__main__":
    main()
