"""Finds the marks that say which lines of a reference are its solution.

A comment that is nearly a mark is an error, because ignoring it would release the solution.
"""

import re
from collections.abc import Callable
from difflib import get_close_matches
from enum import Enum, auto
from typing import NamedTuple

from autograder.errors import AssignmentError

_MARK = re.compile(
    r"(?:(BEGIN|END) +)?(SOLUTION|PROMPT|MARK SCHEME|IGNORE|SEED)( +NO +PROMPT)?",
)
# `# MARK`, nbgrader's `### MARK ###`, and for prose `<!-- MARK -->`, `=== MARK ===` and `**MARK:**`.
_IN_CODE = re.compile(r"#+([^#]*)#*\s*$")
_IN_PROSE = re.compile(r"^\s*(?:#+|={2,}|\*\*)([^#=*]*)|<!--(.*?)-->|^([A-Z][A-Z _]+)(?::|$)")
_OTHER_WORDS = ["BEGIN", "END", "START", "STOP", "OF", "NO", "PROMPT", "HERE"]
_ADVICE = (
    "The marks are `# SOLUTION` after code, and `# BEGIN SOLUTION` and `# END SOLUTION` on their own lines."
)


class MarkKind(Enum):
    LINE = auto()  # `x = 1  # SOLUTION`
    BLOCK = auto()  # `# BEGIN SOLUTION` to `# END SOLUTION`
    IGNORED = auto()  # `# IGNORE`: for the author alone, so neither released nor run in grading
    STAFF_ONLY = auto()  # run but not released: `# SEED`, a mark scheme, and the lines around a prompt


class SolutionMark(NamedTuple):
    kind: MarkKind
    lines: range  # counted from 1
    leaves_blank: bool = True  # false with NO PROMPT, which leaves nothing in the starter

    @property
    def is_solution(self) -> bool:
        return self.kind in (MarkKind.LINE, MarkKind.BLOCK)


def find_marks(
    source: str, place: Callable[[int], str], *, prose: bool = False, plain_comments: bool = False
) -> list[SolutionMark]:
    """`place` names a line for an error. With `plain_comments`, `# solution` in small letters is no slip."""
    lines = source.split("\n")
    marks: list[SolutionMark] = []
    opened: tuple[int, str, bool] | None = None
    for number, line in enumerate(lines, 1):
        here, words = range(number, number + 1), _words(line, prose)
        found = _MARK.fullmatch(words)
        if not found:
            is_last = prose and not "".join(lines[number:]).strip() and line.lstrip().startswith("#")
            if slip := _misspelt_mark(line, words, prose, plain_comments or is_last):
                raise AssignmentError(f"{place(number)}: `{line.strip()}` {slip}")
            continue
        edge, name, leaves_blank = found[1], found[2], not found[3]
        has_code = not prose and not line.lstrip().startswith("#")
        is_first = not "".join(lines[: number - 1]).strip()
        if edge == "END":
            if not opened or opened[1] != name:
                raise AssignmentError(f"{place(number)}: END {name} has no BEGIN {name} above it.")
            if name == "PROMPT":
                marks += [SolutionMark(MarkKind.STAFF_ONLY, range(n, n + 1)) for n in (opened[0], number)]
            else:
                kind = MarkKind.BLOCK if name == "SOLUTION" else MarkKind.STAFF_ONLY
                marks.append(SolutionMark(kind, range(opened[0], number + 1), opened[2]))
            opened = None
        elif edge and opened:
            raise AssignmentError(f"{place(opened[0])}: BEGIN {opened[1]} is still open on line {number}.")
        elif edge:
            opened = number, name, leaves_blank
        elif name == "IGNORE":
            marks.append(
                SolutionMark(
                    MarkKind.IGNORED, range(1, len(lines) + 1) if is_first and not has_code else here
                )
            )
        elif name == "SEED" and has_code:
            marks.append(SolutionMark(MarkKind.STAFF_ONLY, here))
        elif name != "SOLUTION" or (opened and opened[1] != "PROMPT"):
            continue
        elif has_code:
            marks.append(SolutionMark(MarkKind.LINE, here, leaves_blank))
        elif prose and is_first:
            return [SolutionMark(MarkKind.BLOCK, range(1, len(lines) + 1))]
        else:
            raise AssignmentError(f"{place(number)}: this mark has no code before it. {_ADVICE}")
    if opened:
        raise AssignmentError(f"{place(opened[0])}: BEGIN {opened[1]} has no END {opened[1]} below it.")
    return marks


def _words(line: str, prose: bool) -> str:
    found = (_IN_PROSE if prose else _IN_CODE).search(line)
    return " ".join(found[found.lastindex or 0].split()).removesuffix(":") if found else ""


def _misspelt_mark(line: str, words: str, prose: bool, plain_comments: bool) -> str:
    """Why a line that is no mark cannot be released either, or nothing."""
    if re.match(r"(BEGIN|END) (HIDDEN TESTS?|TESTS)\b", words):
        return "belongs to another grader. Tests go in test_public.py and test_hidden.py."
    comments = [words] if prose else re.findall(r"#+([^#]*)", line)
    # A mark that has lost its `#` and its meaning, as in a docstring.
    is_bare = re.search(r"\b(BEGIN|END)[ _]SOLUTION\b", line)
    if is_bare or any(_is_nearly_a_mark(comment, plain_comments) for comment in comments):
        return f"looks like a solution mark, but is not one. Correct or reword it. {_ADVICE}"
    return ""


def _is_nearly_a_mark(comment: str, plain_comments: bool) -> bool:
    words = re.findall(r"[A-Za-z]+", re.sub(r"(?i)\b(begin|end)(?=sol)", r"\1 ", comment))
    others = [word for word in words if not is_nearly_solution(word)]
    if len(others) == len(words):
        return False
    if not all(get_close_matches(word.upper(), _OTHER_WORDS, cutoff=0.65) for word in others):
        # In a sentence, only a first or second word in capitals counts: `# SOLUTION: by least squares`.
        return any(word.isupper() and word not in others for word in words[:2])
    return bool(others) or words[0].isupper() or not plain_comments


def is_nearly_solution(word: str) -> bool:
    capitals = word.upper()
    is_close = bool(get_close_matches(capitals, ["SOLUTION"], cutoff=0.8))
    return word == "SOL" or capitals == "SOLN" or (is_close and len(word) < 10 and capitals[0] in "SO")
