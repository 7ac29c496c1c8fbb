"""Whatever is done, and whatever the network does, the screen ends as a fresh load of its address would."""

import random
import time

import pytest
from selenium.webdriver import Keys

import abf_core as abf

STEPS = 14
CLICK_ONE = """const all = [...document.querySelectorAll(arguments[0])];
all[Math.floor(arguments[1] * all.length)]?.click()"""


def actions(page, network, draw):
    def slide():
        name = draw.choice(["target-name", "family", "count", "n"])
        thumb = page.find(f"#{name} [role=slider]")
        if not thumb.is_displayed():  # a reply has just folded its group
            return
        if thumb.get_attribute("data-disabled") is None:
            thumb.send_keys(draw.choice([Keys.LEFT, Keys.RIGHT]) * draw.randint(1, 3))

    def click():
        buttons = draw.choice(
            [".choose", ".pin", ".sort", "#parts", "#open-gram, #open-export", "#tasks button"]
        )
        page.js(CLICK_ONE, buttons, draw.random())

    def choose():
        name, value = draw.choice([("family", draw.choice(list(abf.FAMILIES))), ("target-name", "chirp")])
        page.js(
            """const list = document.getElementById(arguments[0] + '-list');
            if ([...list.options].some((option) => option.value === arguments[1])) {
                list.value = arguments[1];
                list.dispatchEvent(new Event('change', {bubbles: true}));
            }""",
            name,
            value,
        )

    def type_formula():
        text = draw.choice([f"2 + sin({draw.randint(2, 99) / 7:.3f}x)", "sin(", ""])
        page.find("#target").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text, Keys.ENTER)

    def back():
        if page.js("return navigation.canGoBack"):
            page.js("history.back()")

    def fault():
        network.fault, network.fault_rate = draw.choice([None, "gateway", "sign-in"]), 0.4

    return [slide, slide, click, click, choose, type_formula, back, back, fault]


@pytest.mark.parametrize("seed", range(6))
def test_random_changes_backs_and_faults_end_in_the_screen_of_the_address(page, network, seed):
    draw = random.Random(seed)
    page.open(family="cosine", count=6, n=41, noise=0.1, seed=7000 + seed)  # a sample that no cache holds
    network.delay = (0, 0.3)
    for action in draw.choices(actions(page, network, draw), k=STEPS):
        action()
        time.sleep(draw.choice([0, 0.05, 0.2, 0.6]))
    network.mend()
    if page.settle().find("#target").get_attribute("aria-invalid") == "true":
        assert page.text("#message")  # refused text is the one thing that an address does not hold
        page.type("#target", "2 + x")
    page.assert_same_as_a_fresh_load()
    assert [error for error in page.console_errors() if "502" not in error] == []
