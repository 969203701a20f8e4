"""`autograder serve`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from autograder.cli.extra import require_extra


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    url: Annotated[str, Option(help="Where markers reach the desk, if it is behind a proxy.")] = "",
    out: Annotated[Path, Option(help="The folder that holds each assignment's grades.")] = Path("out"),
) -> None:
    """Open the marking desk for the course in this folder: grade, mark and export in a browser."""
    require_extra("The desk", "starlette", "uvicorn", "python_multipart", "nh3", "httpx")
    from autograder.desk import server

    server.serve(Path.cwd(), out.resolve(), host, port, url)
