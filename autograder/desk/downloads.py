"""Sends the files that commands wrote."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response

# Our pages carry a policy of their own. The sandbox also keeps them from the desk's cookie and requests.
APART = {"Content-Security-Policy": "sandbox allow-scripts; frame-ancestors 'self'"}


def send_file(folder: Path, name: str) -> Response:
    if name.startswith(".") or name not in (path.name for path in folder.glob("*") if path.is_file()):
        raise HTTPException(404, "That file is not there any more.")
    if name.endswith(".html"):
        return FileResponse(folder / name, headers=APART)
    return FileResponse(folder / name, filename=name)
