"""`autograder serve`."""

from pathlib import Path

import click

from autograder.cli.extra import require_extra
from autograder.cli.parameters import PATH


@click.command(context_settings={"show_default": True})
@click.option("--port", type=click.IntRange(0, 65535), default=8765, help="0 takes any free port.")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option(
    "--url", default="", show_default=False, help="Where markers reach the desk, if it is behind a proxy."
)
@click.option("--out", type=PATH, default="out", help="The folder that holds each assignment's grades.")
def serve(port: int, host: str, url: str, out: Path) -> None:
    """Open the marking desk for the course in this folder: grade, mark and export in a browser."""
    require_extra("The desk", "starlette", "uvicorn", "python_multipart", "nh3", "httpx")
    from autograder.desk import server

    server.serve(Path.cwd(), out.resolve(), host, port, url)
