"""Installs a Python from conda-forge. The image's own Python runs this, and may be as old as 3.10."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def fetch(version: str, target: Path, cache: Path) -> None:
    packages = await rattler.solve(
        ["conda-forge"],
        [f"python={version}", "pip"],
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, target, cache_dir=cache / "packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
    os._exit(0)  # Rust's async threads race with Python's shutdown, and a crash would fail the build
