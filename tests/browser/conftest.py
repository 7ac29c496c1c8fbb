import os
import shutil
import threading

import pytest
import waitress
from dash.testing.browser import Browser
from selenium.webdriver.chrome.options import Options

from components.server import create_app
from tests.browser.network import Network
from tests.browser.page import Page

CLASSROOM = "classroom.test"  # this machine, under a name that makes plain http count as insecure


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        pytest.fail(f"{names[0]} is not on PATH. `make test` installs it, or says how to.")
    return found


def serve(application):
    server = waitress.create_server(application, host="127.0.0.1", port=0, threads=8)
    threading.Thread(target=server.run, daemon=True).start()
    return f"http://127.0.0.1:{server.effective_port}/"


@pytest.fixture(scope="session")
def lasting_network():
    return Network(create_app().server)


@pytest.fixture(scope="session")
def address(lasting_network):
    return serve(lasting_network)


@pytest.fixture
def network(lasting_network):
    yield lasting_network
    lasting_network.mend()


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    os.environ.update(SE_CHROMEDRIVER=program("chromedriver"), SE_OFFLINE="true", SE_AVOID_STATS="true")
    options = Options()
    options.binary_location = program("chromium", "chromium-browser", "google-chrome")
    for switch in ("background-networking", "component-update", "sync", "quic"):
        options.add_argument(f"--disable-{switch}")
    # One renderer keeps its compiled JavaScript from page to page, which saves 40% of each load.
    options.add_argument("--disable-site-isolation-trials")
    options.add_argument("--renderer-process-limit=1")
    options.add_argument(f"--host-resolver-rules=MAP {CLASSROOM} 127.0.0.1")
    options.add_argument("--no-proxy-server")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    downloads = str(tmp_path_factory.mktemp("downloads"))
    with Browser(
        "chrome", headless=True, options=[options], download_path=downloads, percy_run=False
    ) as chromium:
        yield chromium


@pytest.fixture
def page(browser, address):
    """The explorer at 1366x768. A test fails if it leaves an error in the console."""
    opened = Page(browser, address)
    opened.resize(1366, 768)
    yield opened
    assert opened.console_errors() == []
