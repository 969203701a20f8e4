"""Takes a student's name out of what they wrote, for markers who have names hidden."""

import re

from autograder.intake.found import Student

_HIDDEN = "[hidden]"
_LABELLED = re.compile(
    r"^([#*_> \t-]{0,9}(?:(?:your|full|student) )?(?:names?|authors?|e-?mail|net ?id|student (?:id|number))"
    r"[*_ ]{0,3}:[*_ ]{0,3}+)(?!(?:str|int)\b)[^\n]+",
    re.IGNORECASE | re.MULTILINE,
)
_ASSIGNED = re.compile(
    r"""^((?:NAME|COLLABORATORS|STUDENT_\w{1,9}|__author__) ?= ?["'])[^"'\n]+""", re.MULTILINE
)
_SHORTEST_ID = 5  # a shorter one may be any number or word


def without_name(text: str, student: Student) -> str:
    """A first or last name alone stays, as it may be a word of the answer, such as Max or Bayes."""
    words = list(map(re.escape, re.findall(r"[^\s,]+", student.name)))
    turns = (words[start:] + words[:start] for start in range(len(words) if len(words) > 1 else 0))
    known = ["[ ,_]{1,2}".join(turn) for turn in turns]
    known += [re.escape(id) for id in sorted(student.ids, key=len, reverse=True) if _is_telling(id)]
    pattern = rf"(?<![\w.])(?:{'|'.join(known)})(?!\w)"
    return re.sub(pattern, _HIDDEN, text, flags=re.IGNORECASE) if known else text


def without_signature(text: str, student: Student) -> str:
    """Also empties lines such as `Name: ...`, since a download need not say what a student is called."""
    text = without_name(text, student)
    return _ASSIGNED.sub(rf"\1{_HIDDEN}", _LABELLED.sub(rf"\1{_HIDDEN}", text))


def _is_telling(id: str) -> bool:
    return len(id) >= _SHORTEST_ID and not id.isalpha()
