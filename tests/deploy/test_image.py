"""The real Dockerfile, built and run by buildah on a base made by debootstrap. This needs root."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
import requests
from dash.testing.wait import until

from tests.deploy.stack import ROOT, finish, free_port, upload

BASE = Path(os.environ.get("ABF_TEST_BASE", "/var/tmp/basis-explorer-base"))
PIP_SETTINGS = ("PIP_INDEX_URL", "PIP_TRUSTED_HOST", "PIP_DEFAULT_TIMEOUT")


def output(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900, check=False)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout.strip()


class Image:
    def __init__(self, folder):
        self.buildah = ["buildah", "--storage-driver=vfs", f"--root={folder}/root", f"--runroot={folder}/run"]
        output("sh", ROOT / "scripts" / "base-image.sh", BASE)
        empty = self.do("from", "scratch")
        self.do("add", "--quiet", empty, BASE, "/")
        self.do("commit", "--quiet", "--rm", empty, "base")
        options = [f"--build-arg={name}={os.environ[name]}" for name in PIP_SETTINGS if name in os.environ]
        if certificate := os.environ.get("PIP_CERT"):
            options.append(f"--secret=id=certificate,src={certificate}")
        options += [
            "--isolation=chroot",
            "--format=docker",
            "--pull-never",
            "--build-arg=BASE=localhost/base",
        ]
        self.do("build", *options, "--tag=explorer", ROOT)
        self.config = json.loads(self.do("inspect", "--type=image", "explorer"))["Docker"]["config"]
        self.container = self.do("from", "--pull-never", "explorer")
        self.files = Path(self.do("mount", self.container))

    def do(self, *arguments):
        return output(*self.buildah, *arguments)

    def command(self, port, words, *options):
        """buildah has no --read-only, so the folders are mounted that way."""
        folders = ("home", "opt", "run/lock", "tmp", "usr", "var")
        locks = [f"--volume={self.files / name}:/{name}:ro" for name in folders]
        settings = ["--env=ABF_HOST=127.0.0.1", f"--env=ABF_PORT={port}", *locks, *options]
        return [*self.buildah, "run", "--isolation=chroot", *settings, self.container, "--", *words]


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    built = Image(tmp_path_factory.mktemp("image"))
    yield built
    built.do("rm", "--all")
    built.do("rmi", "--all", "--force")


def test_the_image_holds_the_product_and_no_build_tools(image):
    [packages] = image.files.glob("opt/explorer/lib/python3*/site-packages")
    names = {path.name for path in packages.iterdir()}
    assert {"abf_core", "abf_dashboard", "gunicorn", "redis"} <= names
    assert not names & {"pip", "pytest", "pandas"}
    assert not (image.files / "source").exists()
    assert not any("PIP_" in setting for setting in image.config["Env"])
    assert "ABF_HOST=0.0.0.0" in image.config["Env"]
    assert "8050/tcp" in image.config["ExposedPorts"]
    sizes = output("du", "-sm", packages / "llvmlite", packages / "numba", packages).splitlines()
    llvm, numba, rest = (int(line.split()[0]) for line in sizes)  # du counts each file once
    assert llvm + numba < 220
    assert rest < 400


@pytest.mark.parametrize("widest", [False, True])
def test_the_search_is_compiled_already_for_this_host_and_for_any_other(image, widest):
    program = f"""
from abf_dashboard.runtime.processor import use_widest_build
{widest} and use_widest_build()
import abf_core
abf_core.prepare()
from abf_core.optimize.objective import load_kernel
print(len(load_kernel().stats.cache_hits), len(load_kernel().stats.cache_misses))
"""
    assert output(*image.command(0, ["python", "-c", program])) == "1 0"


def test_the_container_serves_read_only_as_a_plain_user_and_stops_cleanly(image, stack, tmp_path):
    lessons, port = tmp_path / "lessons", free_port()
    lessons.mkdir(mode=0o755)
    (lessons / "mine.md").write_text("# My own lesson\n\nSet: family=haar; count=8\n\nLook.\n")
    health = image.command(port, image.config["Healthcheck"]["Test"][1:])
    assert b"ConnectionRefusedError" in subprocess.run(health, capture_output=True, check=False).stderr
    assert (
        output(*image.command(port, ["sh", "-c", "find / /tmp /var -xdev -writable ! -type l; true"])) == ""
    )

    mount = f"--volume={lessons}:/lessons:ro", "--env=ABF_LESSONS=/lessons", "--env=ABF_WARM_UP=all"
    server = stack.run(image.command(port, image.config["Cmd"], *mount), port).ready()
    output(*health)
    assert "Basis Explorer" in requests.get(server.address, timeout=10).text
    lesson = finish(server.address, "main", changes=[{"control": "link", "value": "lesson=mine"}])
    assert lesson["figure"]["layout"]["meta"]["family"] == "haar"
    assert "table" in upload(server.address, "x,y\n1,2\n2,4\n3,5\n")
    until(lambda: "Warm:" in server.output, 600)

    master, *workers = (process for process in server.family() if process.name() == "gunicorn")
    assert workers
    assert {process.uids().effective for process in (master, *workers)} == {10001}
    master.send_signal(signal.SIGTERM)
    assert server.process.wait(10) == 0
    assert "ERROR" not in server.output
    assert "WARNING" not in server.output
