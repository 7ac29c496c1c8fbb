"""What must be seen can be seen, and what must be hit can be hit."""

import pytest
from selenium.webdriver import ActionChains

from tests.browser.conftest import CLASSROOM

BOX = "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()"
OVERLAPS = """const boxes = (selector) =>
    [...document.querySelectorAll(selector)].map((e) => e.getBoundingClientRect());
return boxes(arguments[0]).some((a) => boxes(arguments[1]).some((b) =>
    a.width && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom))"""


def in_view(page, selector):
    box = page.js(BOX, selector)
    return box["top"] >= -1 and box["bottom"] <= page.js("return innerHeight") + 1


@pytest.mark.parametrize("size", [(1366, 768), (900, 700), (390, 844)])
def test_notices_cover_no_plot_and_stay_in_view(page, size):
    page.resize(*size)
    page.open(family="legendre", views="gram,legal,export").type("#target", "sine(x)").click("#point-tool")
    page.js("scrollTo(0, 0)")
    assert not page.js(OVERLAPS, "#message, #status p", "main, #menus button")
    page.js("scrollTo(0, 1e5)")
    assert in_view(page, "#message") and in_view(page, "#tool")


def test_only_a_left_click_inside_the_axes_adds_a_point(page):
    page.open(family="legendre").click("#point-tool")
    sketch = page.find(".sketch")
    ActionChains(page.driver).context_click(sketch).perform()
    ActionChains(page.driver).move_to_element_with_offset(
        sketch, 20 - sketch.size["width"] // 2, 0
    ).click().perform()
    assert "added" not in page.settle().link
    assert "added" in page.click(".sketch").link


@pytest.mark.parametrize("grip", [-5, 5])
@pytest.mark.parametrize(("move", "count"), [(-1, 7), (12, 10)])
def test_a_grabbed_thumb_moves_only_as_far_as_the_pointer(page, grip, move, count):
    thumb = page.open(family="gaussian", count=7).find("#count [role=slider]")
    grabbed = ActionChains(page.driver).move_to_element_with_offset(thumb, grip, 0).click_and_hold()
    grabbed.move_by_offset(move, 0).release().perform()
    assert page.settle().meta["count"] == count


def test_dates_are_the_files_own_in_any_time_zone_and_a_click_finds_its_row(page, tmp_path):
    (tmp_path / "hours.csv").write_text(
        "t,v\n" + "".join(f"2020-01-01 {h:02}:00,{h % 5}\n" for h in range(12))
    )
    page.driver.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": "America/New_York"})
    page.open(family="legendre", count=2).upload(tmp_path / "hours.csv").click("#point-tool")
    first_tick = page.text("#main-plot .xtick")
    ActionChains(page.driver).move_to_element(page.find_all("#main-plot .point")[3]).click().perform()
    page.driver.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": ""})
    assert (first_tick, page.settle().link["removed_rows"]) == ("00:00Jan 1, 2020", "3")


def test_on_a_phone_next_keeps_the_lesson_in_view_and_a_swipe_on_the_plot_scrolls(page):
    page.resize(390, 844)
    page.open(lesson="overfitting", step=2).click("#lesson-next")
    assert in_view(page, "#lesson")
    page.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
    page.open(family="legendre")
    box = page.js(BOX, "#stage")
    for kind, rise in [
        ("touchStart", 0),
        *(("touchMove", k) for k in range(20, 160, 20)),
        ("touchEnd", None),
    ]:
        points = [] if rise is None else [{"x": 200, "y": box["top"] + 180 - rise}]
        page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})
    page.until(lambda: page.js("return scrollY") > 50, seconds=5)


def test_the_qr_code_opens_whole_on_a_projector_and_is_not_for_one(page):
    page.resize(1280, 720)
    page.open(family="legendre", present=1).click("#open-share")
    assert in_view(page, ".share svg")
    assert "present" not in page.text(".address")


@pytest.mark.parametrize("target", ["engel", "1e4x-3e4", "1e9%2Bx", "sin(9x)/1e4", "essay"])
def test_labels_titles_and_the_formula_have_room(page, target):
    page.open(f"family=legendre&count=3&views=sizes&target={target}")
    for card in ("#main-plot", "#figure-sse-by-size", "#figure-bic-by-size"):
        assert not page.js(OVERLAPS, f"{card} :is(.ytick, .y2tick) text", f"{card} :is(.ytitle, .y2title)")
    cut = """return [...document.querySelectorAll('.formula, input.end')]
        .filter((e) => e.scrollWidth > e.clientWidth + 1)"""
    assert page.js(cut) == []


def test_over_plain_http_a_picture_can_be_opened_in_a_tab(page):
    page.open(page.address.replace("127.0.0.1", CLASSROOM) + "?family=cosine").click(
        "#plot-tools [data-save=svg]"
    )
    explorer = page.driver.current_window_handle
    page.until(lambda: page.find_all("#status a"))[0].click()
    page.driver.switch_to.window(page.until(lambda: set(page.driver.window_handles) - {explorer}).pop())
    page.until(lambda: "Cosines × 7" in page.js("return document.documentElement.textContent"))
    page.driver.close()
    page.driver.switch_to.window(explorer)
    assert [error for error in page.console_errors() if "insecure connection" not in error] == []
