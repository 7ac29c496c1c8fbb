from selenium.webdriver import ActionChains

FETCHED = "return performance.getEntriesByType('resource').some((entry) => entry.name.includes('gl3d'))"
UNITS = "return document.getElementById('figure-network-units').data.at(-1).z.bdata"


def test_the_code_for_three_dimensions_loads_only_with_its_view(page):
    page.open(task="surface", family="legendre", effort="live")
    assert not page.js(FETCHED)
    page.click("#open-views").click("#open-relief")
    page.until(lambda: page.js("return document.getElementById('figure-relief').data?.[0].type") == "surface")
    assert page.js(FETCHED)
    assert page.type("#count-field", "20").meta["count"] == 20
    assert page.js("return document.querySelectorAll('#main-plot .heatmaplayer image').length") == 3


def test_points_are_placed_by_clicking_and_the_training_is_replayed(page):
    page.open(task="surface", target="clicks", count=3, effort="live").click("#place-1")
    ActionChains(page.driver).move_to_element_with_offset(page.find("#stage"), -120, -90).click().perform()
    x, y, label = map(float, page.settle().link["added"].split(","))
    assert (x < 0 < y, label) == (True, 1)
    trained = page.js(UNITS)
    page.click("#network-play").until(lambda: page.js(UNITS) != trained)
    assert page.text("#network-play").endswith("Pause")
    assert page.console_errors() == []
