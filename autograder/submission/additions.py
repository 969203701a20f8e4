"""Finds the helpers that a student has added to a given module, and that their work uses."""

import builtins
import re
from collections.abc import Collection, Mapping

from autograder.submission.code import code_stem, code_text
from autograder.submission.definitions import definitions
from autograder.submission.imports import possibly_imported
from autograder.text import source_text

_WORD = re.compile(r"\w+")


def added_names(
    given: Mapping[str, bytes], files: Mapping[str, bytes], graded: Collection[str]
) -> dict[str, tuple[str, ...]]:
    """By given file. `graded` are those of the student's `files` that hold answers.

    No name counts that the staff's code mentions, so none can change what that code does.
    """
    modules = {path: content for path, content in given.items() if path.endswith(".py")}
    edited = [path for path, content in modules.items() if files.get(path, content) != content]
    if not edited:
        return {}
    staffs = {word for content in modules.values() for word in _WORD.findall(source_text(content))}
    own = {path: content for path, content in files.items() if path not in given}
    wanted = _words_used(own, graded) - staffs - vars(builtins).keys()
    added = {
        path: sorted(definitions([(None, source_text(files[path]))], wanted, to_compare=False))
        for path in edited
    }
    return {path: tuple(names) for path, names in added.items() if names}


def students_copy(given: str) -> str:
    """Where the student's own version of a given module lies, when they have added to it."""
    return f"{given.removesuffix('.py')}.yours.py"


def _words_used(files: Mapping[str, bytes], graded: Collection[str]) -> set[str]:
    """In the graded files, and in those that they import, directly or not."""
    words: set[str] = set()
    reached = [path for path in graded if path in files]
    for path in reached:
        code = code_text(path, files[path])
        words.update(_WORD.findall(code))
        imported = possibly_imported(code)
        reached += [
            one for one in files.keys() - reached if one.endswith(".py") and code_stem(one) in imported
        ]
    return words
