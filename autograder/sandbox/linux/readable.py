"""What student code may read: Python, its packages and the system's libraries, less every secret."""

import os
import site
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from autograder.sandbox.linux.landlock import LIST, READ, RUN, WRITE

_PACKAGE = Path(__file__).resolve().parents[2]
_PROGRAMS = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share
    /usr/local/bin /usr/local/lib /usr/local/share /nix/store /gnu/store
""".split()  # noqa: SIM905
# Libraries that see one of these exist go on to open it, and fail if they may not.
_FACTS = """
    /etc/ld.so.cache /etc/localtime /etc/timezone /etc/os-release /etc/debian_version /etc/mime.types
    /etc/httpd/conf/mime.types /etc/apache2/mime.types /etc/fonts /etc/matplotlibrc /etc/ssl/openssl.cnf
    /etc/ssl/certs /var/cache/fontconfig /dev/zero /dev/random /dev/urandom
    /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu /sys/devices/system/node
    /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us /sys/fs/cgroup/cpu/cpu.cfs_period_us
""".split()  # noqa: SIM905
# Not a prefix as a whole: `python -m venv .` makes the course one.
_IN_A_PREFIX = ("bin", "lib", "lib64", "libexec", "share/zoneinfo", "pyvenv.cfg")


def _prefixes() -> set[Path]:
    return {
        Path(one).resolve() for one in (sys.prefix, sys.exec_prefix, sys.base_prefix, sys.base_exec_prefix)
    }


def _python() -> list[Path]:
    folders = [prefix / name for prefix in _prefixes() for name in _IN_A_PREFIX]
    folders += map(Path, site.getsitepackages())
    if site.ENABLE_USER_SITE:
        folders.append(Path(site.getusersitepackages()))
    return [_PACKAGE, *(folder.resolve() for folder in folders)]


def _libraries_data(private: Sequence[Path]) -> Iterator[Path]:
    """The files that packages install under `share`.

    Where that folder may also hold somebody's work, as ~/.local/share does, only those that pip recorded.
    """
    mixed = {prefix for prefix in _prefixes() if any(path.is_relative_to(prefix) for path in private)}
    yield from ((prefix / "share").resolve() for prefix in _prefixes() - mixed)
    sites = [
        folder for folder in site.getsitepackages() if mixed.intersection(Path(folder).resolve().parents)
    ]
    if site.ENABLE_USER_SITE:
        sites.append(site.getusersitepackages())
    for record in (path for folder in sites for path in Path(folder).glob("*.dist-info/RECORD")):
        for line in record.read_text(errors="replace").splitlines():
            if line.startswith("../../../share/"):
                yield (record.parents[1] / line.rsplit(",", 2)[0]).resolve()


def _is_private(folder: Path, secrets: Sequence[Path], home: Path) -> bool:
    """Whether a folder on a search path is somebody's work, and not a place for libraries."""
    if any(folder.is_relative_to(part) for part in _python()):
        return False
    is_our_checkout = folder == _PACKAGE.parent and (folder / "pyproject.toml").exists()
    touches_secret = any(folder.is_relative_to(secret) or secret.is_relative_to(folder) for secret in secrets)
    return is_our_checkout or touches_secret or home.is_relative_to(folder)


def public_folders(search_path: Sequence[str], secrets: Sequence[Path], home: Path) -> list[str]:
    """An editable install puts the whole course on `sys.path`. This takes it off."""
    return [entry for entry in search_path if entry and not _is_private(Path(entry).resolve(), secrets, home)]


def _around(path: Path, secrets: Sequence[Path]) -> Iterator[Path]:
    """Landlock has no exceptions, so a folder that holds a secret is given piece by piece."""
    if path in secrets:
        return
    if not any(secret.is_relative_to(path) for secret in secrets):
        yield path
        return
    with suppress(OSError):
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _around(child, secrets)


def readable(secrets: Sequence[Path], home: Path) -> dict[Path, int]:
    """Paths, which need not exist, each with its Landlock access."""
    linked = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    searched = [Path(entry).resolve() for entry in public_folders([*sys.path, *linked], secrets, home)]
    programs = {*_python(), *searched, *(Path(name).resolve() for name in _PROGRAMS)}
    facts = {*(Path(name).resolve() for name in _FACTS), *_libraries_data([*secrets, home])}
    # Some accounts have a folder of the system for a home.
    hidden = [*secrets] if home in programs else [*secrets, home]
    access = {Path(os.devnull): WRITE}
    for roots, allowed in ((facts, READ), (programs, RUN)):
        access |= {piece: allowed for root in roots for piece in _around(root, hidden)}
    # To import from a folder, Python lists it.
    return {folder: LIST for folder in searched if folder not in hidden} | access
