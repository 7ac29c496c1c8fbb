import pytest
from selenium.webdriver import ActionChains, Keys

VIEWS = "network,replay,minima,hand,generalisation,fan,projection,gram-schmidt,gram,weights,legal"


def heights(page, figure, trace):
    script = "return [...document.querySelector(`[data-figure=${arguments[0]}]`)._fullData[arguments[1]].y]"
    return page.js(script, figure, trace)


def press(page, selector, *keys):
    page.js("document.querySelector(arguments[0]).focus()", selector)
    ActionChains(page.driver).send_keys(*keys).perform()
    return page.settle()


@pytest.mark.parametrize(("width", "present"), [(1366, 0), (1366, 1), (390, 0)])
def test_every_view_draws_within_the_page(page, width, present):
    page.resize(width, 768)
    page.open(views=VIEWS, count=2, n=20, noise=0.05, present=present)
    assert len(page.find_all(".opened")) == len(VIEWS.split(","))
    assert page.js(
        "return [...document.querySelectorAll('.opened')].every(c => c.querySelector('.main-svg'))"
    )
    assert page.js("return document.documentElement.scrollWidth") <= width


def test_pointing_at_a_unit_or_focusing_it_lights_up_its_curve(page):
    page.open(views="network", count=3)
    lit = """return [...document.querySelectorAll('#network [class*="traceunit-"]')]
        .map((trace) => getComputedStyle(trace).opacity == 1)"""
    assert page.js(lit) == [True, True, True]
    ActionChains(page.driver).move_to_element(page.find("[data-unit='0'] circle")).perform()
    page.until(lambda: page.text("#network .caption").startswith("Unit 1:"))
    assert page.js(lit) == [True, False, False]
    press(page, "[data-unit='0']", Keys.TAB)
    assert page.text("#network .caption").startswith("Unit 2:")
    assert page.js(lit) == [False, True, False]


def test_the_replay_scrubs_plays_and_pauses_without_the_server(page):
    page.open("views=replay&count=3&replay.film=race")
    end, last = page.text("#replay-caption"), heights(page, "replay-fit", 1)
    page.js("window.asked = 0; const ask = fetch; window.fetch = (...all) => (asked++, ask(...all))")
    press(page, "#replay-step", Keys.HOME)
    assert page.text("#replay-caption").startswith("Step 0:")
    assert heights(page, "replay-fit", 1) != last
    page.click("#replay-play")
    page.until(lambda: not page.text("#replay-caption").startswith("Step 0:"))
    page.click("#replay-play")
    assert "Play" in page.text("#replay-play")
    assert page.text("#replay-caption") != end
    press(page, "#replay-step", Keys.END)
    assert (page.text("#replay-caption"), heights(page, "replay-fit", 1)) == (end, last)
    assert page.js("return asked") == 0


def test_a_new_film_opens_on_its_last_frame(page):
    page.open(views="replay", count=3)
    end = page.text("#replay-caption")
    press(page, "#replay-step", Keys.HOME)
    press(page, "#count [role=slider]", Keys.RIGHT)
    press(page, "#count [role=slider]", Keys.LEFT)
    assert page.text("#replay-caption") == end
    assert page.js("const s = document.querySelector('#replay-step'); return s.value === s.max")


def test_a_start_is_chosen_by_click_or_by_keyboard(page):
    page.open(views="minima", count=3)
    dot = page.find_all("[data-figure=starts] .point")[4]
    ActionChains(page.driver).move_to_element(dot).pause(0.2).click().perform()
    page.until(lambda: page.link.get("minima.rank") == "5")
    page.settle()
    press(page, "[id='minima.rank']", Keys.LEFT)
    assert "Number 4 fell" in page.text("#minima")


def test_a_click_on_the_surface_moves_the_two_centres_there(page):
    page.open("views=minima&count=2&minima.show=surface")
    area = page.find("[data-figure=surface] .nsewdrag")
    right, up = area.size["width"] // 4, -area.size["height"] // 4
    ActionChains(page.driver).move_to_element_with_offset(area, right, -up).pause(0.2).click().perform()
    page.until(lambda: "minima.cell" in page.link)
    first, second = divmod(int(page.link["minima.cell"]), 51)
    assert (first, second) == (pytest.approx(38, abs=1), pytest.approx(12, abs=1))
    page.settle().click("#minima-swap")
    assert divmod(int(page.link["minima.cell"]), 51) == (second, first)


@pytest.mark.parametrize("present", [0, 1])
def test_a_centre_follows_the_pointer_along_the_axis(page, present):
    page.open(f"views=hand&count=2&hand.width=-12&present={present}")
    area = "[data-figure=hand] .nsewdrag"
    page.js("document.querySelector('#hand').scrollIntoView({block: 'center'})")
    before, width = page.text("#hand .stat"), page.find(area).size["width"]
    page.drag(area, (-width // 4, 0), (-width // 3, 0), (round(-0.4 * width), 0))
    page.until(lambda: "hand.centres" in page.link)
    page.settle()
    first, second = map(int, page.link["hand.centres"].split(","))
    assert (first, second) == (pytest.approx(20, abs=1), 150)
    assert page.text("#hand .stat") != before


def test_the_weights_refit_while_a_handle_is_still_held(page):
    page.open("views=hand&count=2&hand.width=-12")
    area, before = page.find("[data-figure=hand] .nsewdrag"), heights(page, "hand", 2)
    grab = ActionChains(page.driver).move_to_element_with_offset(area, -area.size["width"] // 4, 0)
    grab.click_and_hold().move_by_offset(40, 0).perform()
    page.until(lambda: heights(page, "hand", 2) != before)
    held = page.text("#hand .stat")
    assert "hand.centres" not in page.link
    ActionChains(page.driver).release().perform()
    page.until(lambda: "hand.centres" in page.link)
    assert page.reload().text("#hand .stat") == held


def test_the_optimiser_continues_from_centres_moved_by_keyboard(page):
    page.open(views="hand", count=2)
    press(page, "#hand-centre-1", Keys.LEFT, Keys.LEFT)
    assert page.link["hand.centres"] == "50,148"
    press(page, "#hand-continue", Keys.ENTER)
    yours, _, continued = (float(figure.text) for figure in page.find_all("#hand .stat b"))
    assert continued < yours


def test_a_criterions_button_selects_its_count(page):
    page.open(views="generalisation", target="mcycle", family="bspline", count=20).click("#pick-bic")
    assert page.meta["count"] == 9


def test_a_fixed_family_gives_way_to_the_offered_one(page):
    page.open(views="network", family="relu", count=6).click("#network .offer button")
    assert (page.meta["family"], len(page.find_all("#network .unit"))) == ("adaptive-relu", 3)
