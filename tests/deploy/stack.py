"""Real servers as plain processes on loopback, and a client that asks what the page asks."""

import base64
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import requests
from dash.testing.wait import until

ROOT = Path(__file__).parents[2]
CLEAN_ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith(("ABF_", "PYTHONPATH"))
} | {"PATH": f"{os.environ['PATH']}:/usr/sbin", "ABF_WARM_UP": "none"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """A process group, with its output in a file."""

    def __init__(self, command, port, log, settings=None, cwd=ROOT):
        self.command, self.port, self.log, self.cwd = list(map(str, command)), port, log, cwd
        self.environment = CLEAN_ENVIRONMENT | {name: str(value) for name, value in (settings or {}).items()}
        self.address = f"http://127.0.0.1:{port}/"

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.cwd, env=self.environment, stdout=log, stderr=log, process_group=0
            )
        return self

    def ready(self):
        def listening():
            assert self.process.poll() is None, self.output
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        until(listening, 60, poll=0.05)
        return self

    def signal(self, number):
        os.killpg(self.process.pid, number)

    def kill(self):
        if self.process.poll() is None:
            for process in (psutil.Process(self.process.pid), *self.family()):  # or it starts new workers
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(signal.SIGKILL)
            self.process.wait()

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    @property
    def output(self):
        return self.log.read_text()


class Stack:
    def __init__(self, folder):
        self.folder, self.servers = folder, []

    def run(self, command, port, settings=None, cwd=ROOT):
        server = Server(command, port, self.folder / f"{len(self.servers)}.log", settings, cwd).start()
        self.servers.append(server)
        return server

    def gunicorn(self, port=None, **settings):
        port = port or free_port()
        command = [sys.executable, "-m", "gunicorn", "app:server"]
        return self.run(command, port, {"ABF_PORT": port, "ABF_WORKERS": 2} | settings)

    def redis(self):
        port = free_port()
        command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
        server = self.run(command, port, cwd=self.folder)
        server.url = f"redis://127.0.0.1:{port}/0"
        return server.ready()

    def nginx(self, replicas, location="/", strip=False):
        """The shipped configuration, with only its addresses and folders changed."""
        port, text = free_port(), (ROOT / "deploy" / "nginx.conf").read_text()
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        changes = {
            r"server explorer:8050 resolve(.*;)": " ".join(
                rf"server 127.0.0.1:{one.port}\1" for one in replicas
            ),
            "listen 8050": f"listen 127.0.0.1:{port}",
            "location / ": f"location {location} ",
            "http://replicas": "http://replicas" + "/" * strip,
            "\nhttp {": "\nhttp {" + "".join(f"{kind}_temp_path {port}-{kind};" for kind in kinds),
        }
        for old, new in changes.items():
            text, count = re.subn(old, new, text)
            assert count == 1, old
        (self.folder / f"{port}.conf").write_text(text)
        own = f"daemon off; pid {port}.pid;" + " user root;" * (os.geteuid() == 0)
        command = ["nginx", "-p", self.folder, "-e", "stderr", "-c", f"{port}.conf", "-g", own]
        return self.run(command, port).ready()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for server in self.servers:
            server.kill()


def post(address, channel, request):
    response = requests.post(f"{address}api/{channel}", json={"request": request}, timeout=60)
    response.raise_for_status()
    return response.json()


def finish(address, channel, **request):
    for _ in range(2000):
        if not (reply := post(address, channel, request)).get("more"):
            return reply
    raise AssertionError("The job did not end.")


def upload(address, text):
    contents = "data:text/csv;base64," + base64.b64encode(text.encode()).decode()
    return finish(address, "upload", name="own.csv", contents=contents)
