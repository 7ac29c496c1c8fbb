import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from components.runtime.preparing import PREPARATION
from tests.shared_files import SHARED, VARIABLE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session", autouse=True)
def compiled_search():
    assert PREPARATION.is_done(wait=True)


@pytest.fixture(scope="session")
def shared():
    if SHARED is None:
        pytest.skip(f"needs the reference data: set {VARIABLE}")
    return SHARED


def pytest_terminal_summary(terminalreporter):
    if SHARED is None:
        terminalreporter.write_line(
            f"LEFT OUT: the NIST, density, expression and table cases. Set {VARIABLE} to their folder.",
            yellow=True,
        )
