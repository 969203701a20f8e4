"""Our own wheel, packed again from the installed files, so that it takes no checkout and no network."""

import hashlib
import re
import sys
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import metadata

from autograder.authoring.new import TEMPLATE
from autograder.environment import DISTRIBUTION, PACKAGE, versions
from autograder.files import zip_tree
from autograder.submission.imports import imported_packages
from autograder.submission.versions import distribution_of
from autograder.text import source_text

_BROUGHT = {"autograder", "hypothesis", "numpy", "pytest"}
_WHEEL = "Wheel-Version: 1.0\nGenerator: ml-autograder\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel_name() -> str:
    return f"{_stem()}-py3-none-any.whl"


@cache
def wheel_version() -> str:
    """Such as `0.2.0+c3fa91b07de2`, where the label is a digest of what the wheel holds.

    Given a wheel file, pip installs it unless that very version is there, be the other one newer or older.
    """
    version = metadata.version(DISTRIBUTION).partition("+")[0]
    contents = [(name, _digest(content)) for name, content in _package_files().items()]
    digest = hashlib.sha256(ascii([contents, _headers(version)]).encode()).hexdigest()
    return f"{version}+c{digest[:11]}"  # the letter, as pip would drop the leading zeros of a number


def build_wheel() -> bytes:
    files, installed = _package_files(), metadata.distribution(DISTRIBUTION)
    info = f"{_stem()}.dist-info"
    files[f"{info}/METADATA"] = _headers(wheel_version()).encode()
    files[f"{info}/entry_points.txt"] = (installed.read_text("entry_points.txt") or "").encode()
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return zip_tree(files)


def packages_to_install(allowed: Sequence[str], sources: Iterable[bytes | str]) -> list[str]:
    """The allowed ones, and any other that the released code imports and our wheel does not bring."""
    texts = (source if isinstance(source, str) else source_text(source) for source in sources)
    others = imported_packages("\n".join(texts)) - {*allowed, *_BROUGHT, *sys.stdlib_module_names}
    return [*allowed, *sorted(name for name in others if versions([distribution_of(name)]))]


def pip_arguments(packages: Iterable[str]) -> str:
    """The wheel, and each package by the name that it was installed under: `scikit-learn`."""
    wanted = (name for name in packages if name not in sys.stdlib_module_names)
    names = [name if name in _BROUGHT else distribution_of(name) for name in wanted]
    return " ".join(
        [f"./{wheel_name()}", *(name for name in names if name not in (DISTRIBUTION, "autograder"))]
    )


def _package_files() -> dict[str, bytes]:
    return {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in sorted(PACKAGE.rglob("*"))
        # The template holds a solution and hidden tests, which an instructor may have kept.
        if path.is_file() and "__pycache__" not in path.parts and not path.is_relative_to(TEMPLATE)
    }


def _headers(version: str) -> str:
    """The metadata without the README, whose examples are answers to our own course."""
    headers = (metadata.distribution(DISTRIBUTION).read_text("METADATA") or "").partition("\n\n")[0]
    return re.sub(r"(?m)^Version: .*", f"Version: {version}", headers.rstrip()) + "\n"


def _stem() -> str:
    return f"{DISTRIBUTION.replace('-', '_')}-{wheel_version()}"


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
