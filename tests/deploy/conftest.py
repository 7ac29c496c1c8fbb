import pytest

from tests.browser.conftest import browser  # noqa: F401
from tests.deploy.stack import Stack


@pytest.fixture
def stack(tmp_path):
    with Stack(tmp_path) as servers:
        yield servers


@pytest.fixture(scope="module")
def lasting_stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("stack")) as servers:
        yield servers
