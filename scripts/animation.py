"""Records docs/first-screen.gif from the real page: `make animation`."""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks.browser import settle
from benchmarks.timing import explorer

SIZE, SHOWN = {"width": 1366, "height": 641}, (1024, 481)
FILE = Path(__file__).parents[1] / "docs" / "first-screen.gif"


def record(page: Page, address: str) -> list[tuple[Image.Image, int]]:
    """Pictures, each with the milliseconds for which it stays."""
    frames = []

    def shoot(milliseconds: int) -> None:
        settle(page)
        frames.append(
            (
                Image.open(io.BytesIO(page.screenshot())).convert("RGB").resize(SHOWN, Image.LANCZOS),
                milliseconds,
            )
        )

    page.goto(address)
    shoot(1400)
    handle = page.locator("#unit-1")
    for position in range(int(handle.input_value()), 143, -5):
        handle.fill(str(position))
        shoot(70)
    handle.blur()
    shoot(800)
    while page.get_attribute("#play", "data-stage") != "over":
        page.evaluate(
            "() => { const play = document.getElementById('play'); play.click(); play.click(); }"
        )  # one step
        settle(page)
        shoot(60 if page.get_attribute("#play", "data-stage") == "sliding" else 700)
    for query in ("task=surface", "task=surface&target=spirals&count=8&layers=2&n=500"):
        page.goto(f"{address}?{query}")
        shoot(1800)
    return frames


if __name__ == "__main__":
    with explorer() as (port, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        pictures, durations = zip(
            *record(browser.new_page(viewport=SIZE), f"http://127.0.0.1:{port}/"), strict=True
        )
    pictures[0].save(
        FILE, save_all=True, append_images=pictures[1:], duration=list(durations), loop=0, optimize=True
    )
