"""Keeps a warm process for each list of modules, so that no runner finds what only a classmate imported."""

import socket
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import groupby

from msgspec import msgpack

from autograder.sandbox.linux.messages import Branch

# Lists that begin alike share that work, so NumPy, which all need, and the slowest to import come first.
_ORDER = (
    "numpy",
    "torch",
    "tensorflow",
    "sklearn",
    "pandas",
    "scipy",
    "statsmodels",
    "matplotlib",
    "seaborn",
)
_MOST_KEPT = 24

_Steps = tuple[tuple[str, ...], ...]  # the modules of one package at each


class WarmProcesses:
    """Each is a fork of the one with one package less, and is known by the socket that takes its orders."""

    def __init__(self, first: socket.socket) -> None:
        self._orders: dict[_Steps, socket.socket] = {(): first}  # the least recently used first

    def with_modules(self, modules: Sequence[str], busy: Collection[socket.socket]) -> socket.socket:
        """Those that are `busy` have runners, and are not ended to make room."""
        ordered = sorted({*modules, "numpy"} if modules else (), key=_rank)
        orders = self._after(tuple(tuple(step) for _, step in groupby(ordered, key=_package)))
        parents = {steps[:-1] for steps in self._orders}
        spare = [s for s, one in self._orders.items() if s not in parents and one not in (orders, *busy)]
        for steps in spare[: max(len(self._orders) - _MOST_KEPT, 0)]:
            self._orders.pop(steps).close()
        return orders

    def close(self) -> None:
        for orders in self._orders.values():
            orders.close()

    def _after(self, steps: _Steps) -> socket.socket:
        if (orders := self._orders.pop(steps, None)) is None:
            parent = self._after(steps[:-1])
            orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs, suppress(ConnectionError):  # the next order will go unanswered, which is reported
                socket.send_fds(parent, [msgpack.encode(Branch(steps[-1]))], [theirs.fileno()])
        self._orders[steps] = orders
        return orders


def _package(module: str) -> str:
    return module.partition(".")[0]


def _rank(module: str) -> tuple[int, str, str]:
    package = _package(module)
    return _ORDER.index(package) if package in _ORDER else len(_ORDER), package, module
