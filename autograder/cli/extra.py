"""Says so when a staff command lacks the packages of the `course` extra."""

from importlib.util import find_spec

from autograder.errors import HostError


def require_extra(what: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise HostError(f'{what} needs the `course` extra. In the project\'s folder: pip install ".[course]"')
