"""The explorer as a user meets it, over dash.testing's browser."""

import time
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from dash.testing.wait import until
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

SETTLED = """return Boolean(document.querySelector('html[data-idle] #main-card[data-state]')
    && !document.querySelector('[data-state=computing], [data-state=provisional], #reading'))"""
EXPOSE_CHANGE = """import(document.querySelector('link[href$="/changes.js"]').href)
    .then(({change}) => arguments[0](void (window.change = change)))"""
SHOWN = """const all = (selector) => [...document.querySelectorAll(selector)];
const text = (element) => {
    const copy = element.cloneNode(true);
    copy.querySelectorAll('.js-plotly-plot').forEach((plot) => plot.remove());
    return copy.textContent;
};
return Object.fromEntries([
    ...all('#tasks, #menus, .slot, #readings, #legend, #notes, #lesson, .panel').map((e) => [e.id, text(e)]),
    ...all('[data-control]:is(input, select)').map((e) => ['field ' + e.id, [e.value, e.checked]]),
    ...all('.slot:not(:empty) + .ends [role=slider]')
        .map((e) => [e.ariaLabel, [e.ariaValueNow, e.ariaValueMax]]),
    ...all('.js-plotly-plot').map((e) => ['plot ' + e.id, JSON.stringify(e.data.map((t) => t.y?.bdata))]),
    ['pressed', all('[aria-pressed=true]').map((e) => e.ariaLabel ?? e.textContent)],
])"""
LEGIBILITY = Path(__file__).with_name("legibility.js").read_text("utf-8")
PLOT = "document.querySelector('#main-plot .js-plotly-plot')"
TWO_FRAMES = "const done = arguments[0]; requestAnimationFrame(() => requestAnimationFrame(done))"


class Page:
    def __init__(self, browser, address):
        self.browser, self.driver, self.address = browser, browser.driver, address

    def open(self, link="", **parameters):
        self.driver.get("about:blank")
        self.driver.get(link if "://" in link else f"{self.address}?{link or urlencode(parameters) or 'v=1'}")
        return self.settle()

    def settle(self):
        """Waits until the main plot and every open panel are complete."""
        for _ in range(2):
            self.driver.execute_async_script(TWO_FRAMES)
            self.until(lambda: self.js(SETTLED))
        self.until(
            lambda: self.js(
                f"return {PLOT}?.layout?.meta && document.querySelector('#count [role=slider]')?.ariaLabel"
            )
        )
        return self

    def until(self, condition, seconds=60):
        return until(condition, seconds, poll=0.02)

    def js(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def find(self, selector):
        """Unfolds the group of controls that it is in, as a user would have to."""
        element = self.browser.find_element(selector)
        if summary := self.js("return arguments[0].closest('details:not([open])')?.firstChild", element):
            summary.click()
        return element

    def find_all(self, selector):
        return self.browser.find_elements(selector)

    def text(self, selector):
        return self.js("return document.querySelector(arguments[0]).textContent", selector)

    def click(self, selector):
        self.js("arguments[0].scrollIntoView({block: 'center'})", self.find(selector))
        self.find(selector).click()
        return self.settle()

    def choose(self, selector, value):
        Select(self.find(selector)).select_by_value(value)
        return self.settle()

    def type(self, selector, text, then=Keys.ENTER):
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text, then)
        return self.settle()

    def slide(self, name, *keys):
        self.find(f"#{name} [role=slider]").send_keys(*keys)
        return self.settle()

    def drag(self, selector, *offsets):
        """Presses at the first offset from the element's centre, and moves through the others."""
        element, actions = self.find(selector), ActionChains(self.driver, duration=10)
        actions.move_to_element_with_offset(element, *offsets[0]).click_and_hold()
        for offset in offsets[1:]:
            actions.move_to_element_with_offset(element, *offset)
        actions.release().perform()
        return self.settle()

    def with_change(self, script):
        """Runs a script in which `change(control, value)` does what a control does."""
        self.driver.execute_async_script(EXPOSE_CHANGE)
        return self.js(script)

    def follow(self, query):
        """Opens a link without loading the page again."""
        self.js(
            "history.pushState(null, '', '?' + arguments[0]); dispatchEvent(new PopStateEvent('popstate'))",
            query,
        )
        return self.settle()

    def illegible(self, whole=False):
        """Text that is clipped, overlaps or is off the screen, once any resizing is over."""
        for _ in range(10):
            if not (faults := self.js(f"return (\n{LEGIBILITY}\n)(arguments[0])", whole)):
                break
            time.sleep(0.15)
        return faults

    def upload(self, path):
        self.js(
            "window.reading = false; new MutationObserver(() => (reading = true))"
            ".observe(document.getElementById('notices'), {childList: true, subtree: true})"
        )
        self.find("#upload input[type=file]").send_keys(str(path))
        self.until(lambda: self.js("return reading && !document.getElementById('reading')"))
        self.until(lambda: self.text("#message") or self.link.get("target") == "table")
        return self.settle()

    def download(self, selector, name):
        path = Path(self.browser.download_path, name)
        path.unlink(missing_ok=True)
        self.click(selector)
        self.until(lambda: path.exists() and path.stat().st_size)
        return path

    def reload(self):
        self.driver.refresh()
        return self.settle()

    def back(self):
        self.driver.back()
        return self.settle()

    @property
    def meta(self):
        return self.js(f"return {PLOT}.layout.meta")

    @property
    def link(self):
        return dict(parse_qsl(urlsplit(self.driver.current_url).query))

    def trace(self, name):
        """The x and y that the main plot draws under a legend entry that starts with `name`."""
        return self.js(
            f"const t = {PLOT}._fullData.find(t => t.name.startsWith(arguments[0])); "
            "return [[...t.x], [...t.y]]",
            name,
        )

    def console_errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]

    def shown(self):
        """All that the screen says: the controls, the texts, and the data of every plot."""
        return self.js(SHOWN)

    def assert_same_as_a_fresh_load(self):
        before, link = self.settle().shown(), self.driver.current_url
        after = self.open(link).shown()
        assert [part for part in after if before.get(part) != after[part]] == [], link
