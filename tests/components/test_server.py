import base64
import gzip
import hashlib
import re
import subprocess
import sys
import threading

import pytest

from components.lessons.model import Library
from components.lessons.reading import load_library
from components.replies import warming
from components.replies.channels import Services, answer
from components.replies.warming import screens, warm, warm_in_background
from components.runtime.work import Resources
from components.server import create_app
from components.web.settings import default_workers, read_settings

GZIP = {"Accept-Encoding": "gzip, deflate"}


@pytest.fixture(scope="module")
def client():
    return create_app().server.test_client()


def linked(page):
    return re.findall(r'(?:src|href)="([^"]+)"', page.text)


def test_the_first_load_is_within_its_budget_and_cached_for_long(client):
    page = client.get("/")
    assert page.headers["Cache-Control"] == "no-cache"
    files = {path: client.get(path.removeprefix("."), headers=GZIP) for path in linked(page)}
    assert sum(len(file.data) for file in files.values()) < 900_000  # the rest of 1 MB is fetched later
    for path, file in files.items():
        assert "max-age=31536000" in file.headers["Cache-Control"]
        assert gzip.decompress(file.data) == client.get(path.removeprefix(".")).data


def test_the_health_check_answers(client):
    assert client.get("/healthz").status_code == 200


@pytest.mark.parametrize(
    "path",
    [
        "/nowhere",
        "/assets/__init__.py",
        "/static/0/page.js",
        "/api/other",
    ],
)
def test_other_paths_are_not_found(client, path):
    assert client.get(path).status_code == client.post(path, json={}).status_code == 404


def test_the_policy_forbids_inline_scripts_but_dashs_own_and_allows_framing(client):
    page = client.get("/")
    policy = page.headers["Content-Security-Policy"]
    inline = re.findall(
        r"<script(?![^>]*(?:src=|application/json))[^>]*>(.*?)</script>", page.text, re.DOTALL
    )
    hashes = {
        f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'" for text in inline
    }
    assert set(re.search("script-src (.*?);", policy)[1].split()) == {"'self'", *hashes}
    assert "frame-ancestors" not in policy
    assert "X-Frame-Options" not in page.headers
    assert "Set-Cookie" not in page.headers
    assert sys.version.split()[0] not in page.text


@pytest.mark.slow
def test_building_the_app_leaves_the_interpreter_as_it_was():
    script = """
import sys, threadpoolctl
from components.server import create_app
def state():
    return sys.getswitchinterval(), {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
threadpoolctl.threadpool_limits(2)
before = state()
create_app()
assert state() == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_redis_may_be_reached_by_a_unix_socket():
    assert read_settings({"ABF_REDIS_URL": "unix:///run/redis.sock"}).redis_url == "unix:///run/redis.sock"


@pytest.mark.parametrize(
    ("name", "value"), [("ABF_PREFIX", "maths/basis/"), ("DASH_URL_BASE_PATHNAME", "/maths/basis/")]
)
def test_a_prefix_may_be_kept_or_stripped(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    client = create_app().server.test_client()
    page = client.get(f"/maths/basis?target={'x' * 5000}")
    assert (page.status_code, linked(page)) == (200, linked(client.get("/")))
    assert len(str(page.headers)) < 1000
    for path in ("/maths/basis/", *linked(client.get("/"))):
        assert path.startswith("/maths/basis/")
        assert (
            client.get(path).status_code == client.get(path.removeprefix("/maths/basis")).status_code == 200
        )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ABF_PORT", "70000"),
        ("ABF_WORKERS", "0"),
        ("ABF_PREFIX", '/a"b'),
        ("ABF_PREFIX", "//elsewhere"),
        ("ABF_LESSONS", "no such folder"),
        ("ABF_CACHE_MB", "1GB"),
        ("ABF_REDIS_URL", "password@cache"),
        ("ABF_FRAME_ANCESTORS", "x; script-src *"),
    ],
)
def test_a_wrong_setting_is_named_but_not_repeated(name, value):
    with pytest.raises(SystemExit, match=f"^{name} must be") as stop:
        read_settings({name: value})
    assert value not in str(stop.value)


@pytest.mark.parametrize(
    ("files", "workers"),
    [
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu.max": "9900000 100000\n"}, 16),
        ({"cpu.max": "max 100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
        ({}, 8),
    ],
)
def test_workers_follow_the_cpu_quota(tmp_path, monkeypatch, files, workers):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert default_workers(tmp_path) == workers


@pytest.mark.slow
def test_after_warming_a_lesson_needs_no_new_step(fresh_resources, tmp_path, monkeypatch):
    (tmp_path / "mine.md").write_text(
        "# Mine\n## One\nSet: target=runge; count=3\n## Two\nSet: task=density\n"
    )
    library = load_library([tmp_path])
    warm(Services(fresh_resources, library), library)
    assert len(list(screens(library))) == len(list(screens(Library()))) + 2
    other_worker = Services(Resources(fresh_resources.store), library)
    monkeypatch.setattr(fresh_resources.store, "set", None)
    for link in ("", "lesson=mine", "lesson=mine&step=2"):
        query = answer(other_worker, "main", {"changes": [{"control": "link", "value": link}]})["query"]
        assert answer(other_worker, "panel", {"query": query, "panel": "comparison"})["html"]


@pytest.mark.parametrize(
    ("selection", "expected"), [("none", []), ("runge, steps,absent", [{"runge", "steps"}]), ("all", None)]
)
def test_the_warm_up_takes_the_selected_lessons(fresh_services, monkeypatch, caplog, selection, expected):
    warmed = []
    monkeypatch.setattr(warming, "warm", lambda _, library: warmed.append(set(library.lessons)))
    warm_in_background(fresh_services, selection)
    for thread in threading.enumerate():
        if thread.name == "warming":
            thread.join()
    assert warmed == ([set(fresh_services.library.lessons)] if expected is None else expected)
    assert ('"absent", which is not a lesson' in caplog.text) == ("absent" in selection)
