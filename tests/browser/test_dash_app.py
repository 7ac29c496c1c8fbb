"""Someone who knows Dash can add to the app."""

from selenium.webdriver import Keys

from tests.browser.conftest import serve
from tests.test_docs import blocks


def test_the_documented_dropdown_and_callback_work_beside_the_explorer(page):
    names = {}
    exec(blocks("architecture.md", "python")[0], names)
    page.open(f"{serve(names['app'].server)}?family=legendre&count=4")
    page.until(lambda: page.text("#cost") == "4 of them cost 12 parameters.")
    page.click("#unit").find(".dash-dropdown-search").send_keys("fourier")
    page.until(lambda: len(page.find_all(".dash-dropdown-option")) == 1)
    page.click(".dash-dropdown-option")
    page.until(lambda: page.text("#cost") == "4 of them cost 4 parameters.")
    assert page.slide("count", Keys.RIGHT).meta["count"] == 5
    page.until(lambda: page.text("#cost") == "5 of them cost 5 parameters.")
