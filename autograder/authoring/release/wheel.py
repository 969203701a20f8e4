"""Our own wheel, packed again from the installed files, so that it takes no checkout and no network."""

import hashlib
import sys
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Sequence
from importlib import metadata

from autograder.authoring.new import TEMPLATE
from autograder.environment import DISTRIBUTION, PACKAGE, providers
from autograder.files import zip_tree
from autograder.submission.imports import imported_packages
from autograder.text import source_text

_BROUGHT = {"autograder", "hypothesis", "numpy", "pytest"}
_WHEEL = "Wheel-Version: 1.0\nGenerator: ml-autograder\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel_name() -> str:
    return f"{_stem()}-py3-none-any.whl"


def build_wheel() -> bytes:
    package, installed = PACKAGE, metadata.distribution(DISTRIBUTION)
    files = {
        path.relative_to(package.parent).as_posix(): path.read_bytes()
        for path in sorted(package.rglob("*"))
        # The template holds a solution and hidden tests, which an instructor may have kept.
        if path.is_file() and "__pycache__" not in path.parts and not path.is_relative_to(TEMPLATE)
    }
    info = f"{_stem()}.dist-info"
    # Without the README, whose examples are answers to our own course.
    headers = (installed.read_text("METADATA") or "").partition("\n\n")[0]
    files[f"{info}/METADATA"] = f"{headers}\n".encode()
    files[f"{info}/entry_points.txt"] = (installed.read_text("entry_points.txt") or "").encode()
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return zip_tree(files)


def packages_to_install(allowed: Sequence[str], sources: Iterable[bytes | str]) -> list[str]:
    """The allowed ones, and any other that the released code imports and our wheel does not bring."""
    texts = (source if isinstance(source, str) else source_text(source) for source in sources)
    others = imported_packages("\n".join(texts)) - {*allowed, *_BROUGHT, *sys.stdlib_module_names}
    return [*allowed, *sorted(others & providers().keys())]


def pip_arguments(packages: Iterable[str]) -> str:
    """The wheel, and each package by the name that it was installed under: `scikit-learn`."""
    names = [providers().get(name, [name])[0] for name in packages if name not in sys.stdlib_module_names]
    return " ".join(
        [f"./{wheel_name()}", *(name for name in names if name not in (DISTRIBUTION, "autograder"))]
    )


def _stem() -> str:
    return f"{DISTRIBUTION.replace('-', '_')}-{metadata.version(DISTRIBUTION)}"


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
