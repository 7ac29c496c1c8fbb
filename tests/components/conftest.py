import pytest
from flask import Flask

from components import ASSETS
from components.lessons.reading import load_library
from components.replies.channels import Services
from components.replies.main_plot import main_reply
from components.replies.panels import panel_reply, settle_reply
from components.replies.requests import MainRequest, PanelRequest, SettleRequest
from components.runtime.cache import LayeredCache
from components.runtime.work import Resources, Work, unhurried_work
from components.tasks import scene_of, spec_of_link


class Visitor:
    """Asks what the page asks, without a browser or a deadline."""

    def __init__(self, library):
        self.work, self.library = unhurried_work(library.tables), library

    def main(self, query="", *changes):
        changes = [{"control": control, "value": value} for control, value in changes]
        return main_reply(MainRequest(query=query, changes=changes), self.work, self.library)

    def panel(self, name, query="", file=None):
        return panel_reply(
            PanelRequest(panel=name, query=query, file=file, address="http://class.test/"),
            self.work,
            self.library,
        )

    def scene(self, query):
        return scene_of(spec_of_link(query), self.work)


@pytest.fixture(scope="session")
def library():
    return load_library([ASSETS / "lessons"])


@pytest.fixture(scope="module")
def visitor(library):
    return Visitor(library)


@pytest.fixture
def in_slices(fresh_resources, library):
    """A panel's replies, one step a request: until it is complete, and then until it is settled."""

    def replies(panel, query):
        request, found = SettleRequest(query=query, panel=panel), []
        for ask in (panel_reply, settle_reply):
            while found.append(ask(request, Work(fresh_resources, seconds=0), library)) or found[-1].get(
                "more"
            ):
                assert len(found) < 5000
        return found

    return replies


@pytest.fixture
def fresh_resources():
    return Resources(LayeredCache(Flask(__name__)))


@pytest.fixture
def fresh_services(fresh_resources, library):
    return Services(fresh_resources, library)
