import csv
import io

from selenium.webdriver import ActionChains, Keys

from components import ASSETS
from components.lessons.marking import gradebook
from components.lessons.reading import load_library

TICK = (
    "return getComputedStyle(document.querySelector(`.item[data-lesson=${arguments[0]}]`), '::after').content"
)


def test_a_student_goes_through_a_lesson_by_keyboard_and_solves_its_challenge(page):
    page.open().find("#open-lessons").send_keys(Keys.ENTER, Keys.TAB, Keys.ENTER)
    page.until(lambda: page.link.get("lesson") == "steps")
    assert page.settle().text("#lesson-title") == "Steps: a first basis"
    assert (page.meta["family"], page.meta["count"]) == ("step", 4)
    for _ in range(3):
        assert not page.find_all("#lesson .answer")
        page.find("#choice-1").send_keys(Keys.ENTER)
        assert page.settle().find_all("#lesson .answer")
        assert page.text("#verdict").startswith("✓")
        page.driver.switch_to.active_element.send_keys(Keys.ENTER)
        page.settle()
    assert "Not yet" in page.text("#challenge")
    page.choose("#family-list", "bspline").type("#count-field", "20")
    assert "Solved" in page.text("#challenge")
    assert "Solved" in page.reload().text("#challenge")
    assert "Not yet" in page.back().text("#challenge")
    assert "✓" in page.js(TICK, "steps")
    page.open(lesson="runge", step=4, answer=1)
    assert "✓" not in page.js(TICK, "runge")


def test_a_number_or_a_sketch_comes_before_the_answer(page):
    page.open(lesson="fourier").click("#lesson-answer")
    assert (page.text("#message"), page.find_all("#lesson .answer")) == ("Type your prediction first.", [])
    assert page.type("#guess", "6").text("#verdict") == "✗ You said: 6. It is 7."
    page.open(lesson="runge").click("#sketch-tool").drag(".sketch", (-150, 0), (0, -60), (150, 0))
    assert page.click("#lesson-answer").link["target"] == "runge"
    assert page.find_all("#lesson .answer")
    assert len(page.trace("Your sketch")[0]) > 50


def test_a_clicker_goes_through_a_lecture_whose_subject_is_large(page):
    page.resize(1280, 720)
    page.open(lesson="overfitting", step=2, present=1)
    assert page.find("#stage").size["width"] > 700 and page.find("#stage").size["height"] > 330
    assert [
        slider.get_attribute("aria-label")
        for slider in page.find_all("[role=slider]")
        if slider.is_displayed()
    ] == ["Count", "Noise"]
    page.slide("count", Keys.RIGHT, Keys.PAGE_DOWN)
    assert page.link["answer"] == "1"
    assert page.find("#generalisation .plot").size["height"] > 330
    for key, place in (
        (Keys.RIGHT, ("3", None)),
        (Keys.RIGHT, ("3", "1")),
        (Keys.LEFT, ("3", None)),
        (Keys.PAGE_UP, ("2", None)),
    ):
        page.js("document.activeElement.blur()")
        ActionChains(page.driver).send_keys(key).perform()
        assert (page.settle().link["step"], page.link.get("answer")) == place


def test_homework_is_done_closed_resumed_handed_in_and_marked(page, tmp_path):
    page.open(lesson="homework").type("#guess", "AB 12").type("#count-field", "5")
    page.find("#guess").send_keys(page.text("#sse"))
    page.click("#lesson-next").type("#count-field", "10").click("#lesson-next")
    page.open(lesson="homework").click("#resume")
    page.choose("#family-list", "adaptive-gaussian").type("#count-field", "1").click("#lesson-next")
    page.click("#choice-0").click("#lesson-next").find("#guess").send_keys("=1+1, and\nmore")
    assert page.click("#lesson-next").text("#lesson").count("saved") == 5
    (tmp_path / "links.csv").write_text(f'id,link\nab12,"{page.driver.current_url}"\n')
    [row] = csv.DictReader(io.StringIO(gradebook(load_library([ASSETS / "lessons"]), tmp_path / "links.csv")))
    assert (row["total"], row["4 answer"], row["5 answer"], row["notes"]) == (
        "5.0",
        "AIC",
        "'=1+1, and\nmore",
        "",
    )
