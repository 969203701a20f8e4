"""Global names that a test has replaced for a while."""

import sys
from typing import Any

_originals: list[tuple[dict[str, Any], str, tuple[Any, ...]]] = []  # an empty tuple where there was no value


class Replacement:
    """Entered for the length of a test's `with replaced(...)`. An empty `value` removes the name."""

    def __init__(self, namespace: dict[str, Any], dotted: str, value: tuple[Any, ...]) -> None:
        module, _, self._name = dotted.rpartition(".")
        self._namespace, self._value = vars(sys.modules[module]) if module else namespace, value

    def __enter__(self) -> None:
        namespace, name, self._earlier = self._namespace, self._name, len(_originals)
        _originals.append((namespace, name, (namespace[name],) if name in namespace else ()))
        _bind(namespace, name, self._value)

    def __exit__(self, *error: object) -> None:
        restore_names(self._earlier)


def restore_names(keep: int = 0) -> None:
    """Call before each test too: one that was stopped has not left its `with` block."""
    while len(_originals) > keep:
        _bind(*_originals.pop())


def _bind(namespace: dict[str, Any], name: str, value: tuple[Any, ...]) -> None:
    if value:
        namespace[name] = value[0]
    else:
        namespace.pop(name, None)
