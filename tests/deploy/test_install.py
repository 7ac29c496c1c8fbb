"""The package as a user installs it, away from the checkout."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests
from dash.testing.wait import until

from tests.deploy.stack import CLEAN_ENVIRONMENT, ROOT, finish, free_port, post


def run(*command, cwd):
    words = list(map(str, command))
    done = subprocess.run(words, cwd=cwd, env=CLEAN_ENVIRONMENT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree's files as a new repository, so that nothing is built in the checkout."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=Test", "-c", "user.email=test@localhost", "commit", "-m", "Test", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """One new environment, which gets only what the package itself asks for."""
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder, cwd=folder)
    return folder / "bin"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_gives_the_command_and_the_library(
    source, repository, programs, stack, tmp_path
):
    wanted = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(programs / "pip", "wheel", "--no-deps", repository, cwd=tmp_path)
        [wanted] = tmp_path.glob("*.whl")
    run(programs / "pip", "uninstall", "--yes", "basis-explorer", cwd=tmp_path)
    run(programs / "pip", "install", "--no-compile", "-c", ROOT / "constraints.txt", wanted, cwd=tmp_path)

    program = (
        "import abf_core as abf, importlib.util as u; print(abf.fit([0, 1, 2], [1, 3, 5], 'step', 2).count, "
        "[name for name in ('components', 'assets', 'app', 'tests', 'benchmarks') if u.find_spec(name)])"
    )
    assert run(programs / "python", "-c", program, cwd=tmp_path).strip() == "2 []"

    port = free_port()
    command = [programs / "basis-explorer", "--no-browser", "--port", port]
    address = stack.run(command, port, cwd=tmp_path).ready().address
    paths = re.findall(r'(?:src|href)="([^"]+)"', requests.get(address, timeout=10).text)
    files = {path.rpartition("/")[2]: requests.get(address + path, timeout=10).text for path in paths}
    assert "function ask" in files["requests.js"]
    assert "#controls" in files["page.css"]
    assert max(len(text) for name, text in files.items() if name.startswith("plotly")) > 1_000_000
    assert finish(address, "main", query="target=nile&family=step")["figure"]["layout"]["meta"]["sse"] > 0
    assert finish(address, "main", changes=[{"control": "link", "value": "lesson=runge"}])["slots"]["lesson"]


def test_the_first_start_says_that_it_is_preparing_and_a_later_one_compiles_nothing(stack, tmp_path):
    def start():
        port = free_port()
        command = [Path(sys.executable).with_name("basis-explorer"), "--no-browser", "--port", port]
        return stack.run(command, port, {"NUMBA_CACHE_DIR": tmp_path}).ready().address

    def compiled(address):
        until(lambda: not post(address, "main", {}).get("more"), 180, poll=0.5)
        return {path: path.stat().st_mtime for path in tmp_path.rglob("*.nbc")}

    address = start()
    assert post(address, "main", {})["preparing"]
    assert post(address, "main", {"query": "family=legendre"})["figure"]["layout"]["meta"]["sse"] > 0
    first = compiled(address)
    assert len(first) == 1
    assert compiled(start()) == first
