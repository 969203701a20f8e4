"""Finds the globals that an answer reads, itself or through the student's other functions and classes."""

import builtins
import dis
from collections.abc import Iterable, Iterator
from functools import cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from autograder.runner.sources import Sources

UNBOUND: Any = object()
_MADE_AT_RUN_TIME = 1 << 9  # a flag of types, which the built-in ones lack
_LOAD_GLOBAL = dis.opmap["LOAD_GLOBAL"]


class Use(NamedTuple):
    namespace: dict[str, Any]
    name: str
    value: Any  # when the use was found, or UNBOUND

    @property
    def has_changed(self) -> bool:
        return global_value(self.namespace, self.name) is not self.value


def global_value(namespace: dict[str, Any], name: str) -> Any:
    return namespace.get(name, vars(builtins).get(name, UNBOUND))


def uses_of(answers: Iterable[Any], sources: Sources) -> list[Use]:
    uses: dict[tuple[int, str], Use] = {}
    values, seen = list(answers), set()
    for value in values:
        if id(value) in seen:
            continue
        seen.add(id(value))
        values.extend(_parts(value))
        if type(value) is not FunctionType or not sources.owns_code(value.__code__.co_filename):
            continue
        names, attributes = names_in(value.__code__)
        found = [Use(value.__globals__, name, global_value(value.__globals__, name)) for name in names]
        for module in [use.value for use in found if type(use.value) is ModuleType]:
            if sources.owns_code(str(vars(module).get("__file__"))):
                found += [
                    Use(vars(module), name, vars(module)[name]) for name in attributes if name in vars(module)
                ]
        uses |= {(id(use.namespace), use.name): use for use in found}
        values.extend(use.value for use in found)
    return list(uses.values())


def _parts(value: Any) -> Iterator[Any]:
    """What a call of `value` may run. No code of the student's runs to find that out."""
    kind = type(value)
    if kind is FunctionType:
        for cell in value.__closure__ or ():
            try:
                yield cell.cell_contents
            except ValueError:
                continue
    elif issubclass(kind, type):
        written = [base for base in value.__mro__ if base.__flags__ & _MADE_AT_RUN_TIME]
        members = [member for base in written for member in vars(base).values()]
        yield from (member for member in members if type(member) in _METHODS)
    elif kind in (staticmethod, classmethod, MethodType):
        yield value.__func__
    elif kind is property:
        yield value.fget
    elif kind is partial:
        yield value.func
    elif kind is type(names_in):  # cached with functools
        yield value.__wrapped__
    elif kind.__module__ == "__main__" or callable(value):
        yield kind


_METHODS = (FunctionType, staticmethod, classmethod, property)


def _globals_loaded(code: CodeType) -> Iterator[str]:
    """`dis.get_instructions` takes twenty times as long."""
    steps, extension = code.co_code, 0
    for operation, argument in zip(steps[::2], steps[1::2], strict=True):
        if operation == _LOAD_GLOBAL:
            yield code.co_names[(extension | argument) >> 1]  # the lowest bit is a flag
        extension = (extension | argument) << 8 if operation == dis.EXTENDED_ARG else 0


@cache
def names_in(code: CodeType) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The globals that some code reads, and all its names, which include those of attributes."""
    names = list(_globals_loaded(code))
    everything = list(code.co_names)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names += names_in(inner)[0]
            everything += names_in(inner)[1]
    return tuple(dict.fromkeys(names)), tuple(everything)
