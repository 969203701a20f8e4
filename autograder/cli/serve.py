"""`autograder serve`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from autograder.errors import HostError


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    url: Annotated[str, Option(help="Where markers reach the desk, if it is behind a proxy.")] = "",
    out: Annotated[Path, Option(help="The folder that holds each assignment's grades.")] = Path("out"),
) -> None:
    """Open the marking desk for the course in this folder: grade, mark and export in a browser."""
    if not all(map(find_spec, ["starlette", "uvicorn", "python_multipart", "nh3", "httpx"])):
        raise HostError(
            'The desk needs the `course` extra. In the project\'s folder: pip install ".[course]"'
        )
    from autograder.desk import server

    server.serve(Path.cwd(), out.resolve(), host, port, url)
