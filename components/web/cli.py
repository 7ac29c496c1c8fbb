"""The `basis-explorer` command."""

import logging
import webbrowser
from pathlib import Path

import click
import waitress

from abf_core.version import VERSION

from .. import ASSETS
from .interpreter import prepare_for_threads
from .listening import CannotListen, listen

THREADS, CONNECTIONS = 200, 500  # Windows can watch 512 sockets


@click.command()
@click.option("--host", help="Use 0.0.0.0 to let other machines in.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="0 takes any free port.  [default: 8050]")
@click.option("--no-browser", is_flag=True, help="Do not open the page.")
@click.option(
    "--lessons",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of your own lessons.",
)
@click.option(
    "--check-lessons", is_flag=True, help="Check the lessons' screens, figures and goals, and stop."
)
@click.option(
    "--mark",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read a table of handed-in links, print a gradebook as CSV, and stop.",
)
@click.version_option(VERSION, prog_name="basis-explorer")
def main(
    host: str | None,
    port: int | None,
    no_browser: bool,
    lessons: Path | None,
    check_lessons: bool,
    mark: Path | None,
) -> None:
    """Explore approximation by basis functions in the browser."""
    from ..lessons.checking import check_folder  # imported here, so that --help and --version are quick
    from ..replies.warming import warm_in_background
    from ..server import create_app
    from .guards import MAX_BODY
    from .settings import read_settings

    settings = read_settings()
    if check_lessons:
        problems = check_folder(lessons or settings.lessons or ASSETS / "lessons")
        click.echo("\n".join(problems) or "Every figure, screen and goal holds.")
        raise SystemExit(bool(problems))
    if mark:
        return _print_gradebook(lessons or settings.lessons, mark)
    host, port = host or settings.host, settings.port if port is None else port
    app = create_app(lessons).server
    prepare_for_threads()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no fault
    try:  # waitress's own socket would share a port that is in use on Windows
        listener = listen(host, port)
    except CannotListen as error:
        raise click.ClickException(f"{error} Try another --port or --host.") from None
    server = waitress.create_server(
        app,
        sockets=[listener],
        threads=THREADS,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        max_request_body_size=2 * MAX_BODY,  # below this, the app's own refusal names the limit
    )
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = f"http://{shown}:{listener.getsockname()[1]}{settings.prefix}/"
    click.echo(f"Basis Explorer is at {address} (Ctrl+C stops it)")
    warm_in_background(app.extensions["services"], settings.warm_up)
    if not no_browser:
        webbrowser.open(address)
    server.run()


def _print_gradebook(folder: Path | None, file: Path) -> None:
    from abf_core.errors import InputError

    from ..lessons.marking import gradebook
    from ..lessons.reading import load_library

    library = load_library(filter(None, [ASSETS / "lessons", folder]))
    for fault in library.faults:
        click.echo(f"Lesson not loaded: {fault}", err=True)
    prepare_for_threads()
    try:
        click.echo(
            gradebook(library, file).encode("utf-8-sig"), nl=False
        )  # the mark tells spreadsheets the encoding
    except InputError as error:
        raise click.ClickException(str(error)) from None
