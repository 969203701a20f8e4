"""The record of one call to student code, from which a failure is explained."""

from dataclasses import dataclass, field
from typing import Any

from autograder.remote.proxies import Handle

NOTHING: Any = object()
MOST_PRINTED = 2000  # bytes that are kept of a call's output


@dataclass(slots=True)
class Call:
    """A call, or with `args` of None the reading of a variable, an attribute or an item."""

    name: str
    args: tuple[Any, ...] | None = None
    kwargs: dict[str, Any] = field(default_factory=dict)
    result: Any = NOTHING
    error: BaseException | None = None
    printed: bytes = b""
    changed: list[int | str] = field(default_factory=list)


def as_the_test_wrote_it(call: Call) -> list[Call]:
    """Of a request for figures or files, a student can repeat only the call of their own function."""
    function, *args = call.args or (None,)
    if not isinstance(function, Handle) or not callable(function):
        return []
    changed = [key - 1 if isinstance(key, int) else key for key in call.changed]
    return [Call(function._name(), tuple(args), call.kwargs, NOTHING, call.error, call.printed, changed)]


def variable_for(handle: Handle) -> str:
    """A name under which later calls can show an object: `model = Model(3)`, then `model.fit(...)`."""
    kind = handle._description.partition(" ")[0].lower()
    return f"{kind if kind.isidentifier() else 'object'}_{handle._token[1]}"
