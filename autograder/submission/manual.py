"""Finds what a student wrote for each question that is marked by hand.

An answer is what stands between the question's prompt or label and the next cell of the starter, less
the starter's own text. So it does not matter whether the student kept, split or replaced the answer cell.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from autograder.errors import Unreadable
from autograder.results import ManualAnswer
from autograder.submission.alignment import align
from autograder.submission.answer_cells import (
    END_OF_ANSWER,
    HAND_IN,
    PLACEHOLDER,
    Labels,
    StarterCell,
    answer_tag,
)
from autograder.submission.code import is_code
from autograder.submission.notebook import Cell, read_notebook
from autograder.submission.script_cells import script_cells
from autograder.text import source_text

_CHECK = re.compile(r"(?:autograder\.)?check\(.*\)")
_NOTHING = re.compile(r"[\s#*_.\u2026-]*|\s*(?:pass|raise NotImplementedError(?:\(\))?)\s*")
_PLACEHOLDER = re.compile(rf"[*_]?{re.escape(PLACEHOLDER[:-1])}\.?[*_]?")
_DRAWING = re.compile(r"\b(?:plt|sns|px)\.|\.(?:plot|scatter|hist|bar|imshow)\b")
_SENTENCE = 5  # words; a shorter line that the prompt also has may be an answer, such as "high variance"


class _Line(NamedTuple):
    cell: int  # an index into the file's cells
    text: str


def find_manual_answers(
    questions: Sequence[str], starter: Sequence[StarterCell], files: Mapping[str, bytes], entry: str
) -> tuple[ManualAnswer, ...]:
    """One answer for each question: from `entry`, or else from another notebook or script.

    An answer without `cells` was not found, which is not the same as left blank.
    The number 0 stands for a place that is not a cell of `entry`.
    """
    if not questions:
        return ()
    layout = _Starter(questions, starter)
    best = {question: ManualAnswer(question) for question in questions}
    doubted: set[str] = set()
    for path in sorted(files, key=lambda path: (path != entry, path)):
        if not any(answer.is_blank for answer in best.values()):
            break
        if path != entry and not is_code(path):
            continue
        reading = _Reading(layout, _cells(path, files[path]))
        for question in (question for question in questions if best[question].is_blank):
            answer = reading.answer(question)
            # An untouched starter beside the work does not show that the work has no answer.
            if reading.may_be_elsewhere(question) or (path == entry and not answer.cells):
                doubted.add(question)
            if path == entry:
                best[question] = answer
            elif not answer.is_blank:
                best[question] = replace(answer, cells=(0,))
    return tuple(
        ManualAnswer(question) if answer.is_blank and question in doubted else answer
        for question, answer in best.items()
    )


def _cells(path: str, content: bytes) -> list[Cell]:
    try:
        return read_notebook(path, content).cells
    except Unreadable:
        return script_cells(source_text(content))


def _key(line: str) -> str:
    """A line, less what changes when a notebook is exported as a script."""
    return " ".join(line.lstrip("# \t").split())


def _keys(source: str) -> list[str]:
    return [key for line in source.splitlines() if (key := _key(line))]


class _Starter:
    """The starter's cells, as answer cells and as the given cells that say where an answer lies."""

    def __init__(self, questions: Sequence[str], cells: Sequence[StarterCell]) -> None:
        self.questions, self.labels = questions, Labels(questions)
        self.scaffolds: dict[tuple[str, bool], set[str]] = defaultdict(set)  # by question, and whether code
        self.given: list[StarterCell] = []
        self.leads_to: list[str] = []  # for each given cell, the question whose answer may follow it
        self.sentences: set[str] = set()
        self.wanting_code: set[str] = set()  # the questions with an answer cell for code
        question, in_prompt = "", False
        for kind, source in reversed(cells):
            labels = [self.labels.read(line)[0] for line in source.splitlines()]
            if label := next(filter(None, labels), ""):
                lines = (self.labels.read(line)[1] for line in source.splitlines())
                self.scaffolds[label, kind == "code"].update(_key(line) for line in _written(lines))
                self.wanting_code.update([label] if kind == "code" else [])
                question, in_prompt = label, False
            elif not _CHECK.fullmatch(source.strip()):
                question = "" if in_prompt and kind == "code" else question
                self.given.insert(0, (kind, source))
                self.leads_to.insert(0, question)
                if kind != "code":
                    self.sentences.update(key for key in _keys(source) if len(key.split()) >= _SENTENCE)
                    question, in_prompt = "" if source.lstrip().startswith("#") else question, True
            elif not any(f'"{name}"' in source.replace("'", '"') for name in questions):
                question = ""


def _written(lines: Iterator[str]) -> Iterator[str]:
    return (rest for line in lines if not _NOTHING.fullmatch(rest := _PLACEHOLDER.sub("", line)))


class _Reading:
    """One pass through a file, which gives each line that the student wrote to a question, or to none."""

    def __init__(self, starter: _Starter, cells: list[Cell]) -> None:
        self._starter, self._cells = starter, cells
        self._lines: dict[str, list[_Line]] = defaultdict(list)  # by question; "" has the rest
        self._marked: dict[str, list[int]] = defaultdict(list)  # the cells that bear each question's mark
        self._question = ""
        labels = [[starter.labels.read(line)[0] for line in cell.source.splitlines()] for cell in cells]
        self._labelled = Counter(label for each in labels for label in set(each) if label)
        self._tagged = Counter(self._tag(cell) for cell in cells)
        given: dict[int, list[int]] = defaultdict(list)
        taken = {index for index, each in enumerate(labels) if any(each)}
        for number, index in align(starter.given, cells, taken).items():
            given[index].append(number)
        for index, cell in enumerate(cells):
            if cell.kind == "code" and given[index]:
                self._question = starter.leads_to[given[index][-1]]
                old = {key for number in given[index] for key in _keys(starter.given[number][1])}
                self._lines[""] += [_Line(index, key) for key in _keys(cell.source) if key not in old]
            elif "AUTOGRADER_RUNNER" in cell.source or cell.source.startswith(f"{HAND_IN}\n"):
                self._question = ""
            else:
                self._read(index, given[index], is_labelled=index in taken)

    def may_be_elsewhere(self, question: str) -> bool:
        """Whether the student's own prose or plot lies outside every answer, and so might be this one."""
        lines = [(self._cells[line.cell], line.text) for line in self._lines[""]]
        prose = " ".join(text for cell, text in lines if cell.kind != "code" and cell.number)
        draws = any(_DRAWING.search(text) for cell, text in lines if cell.kind == "code")
        return len(prose.split()) >= 2 * _SENTENCE or (draws and question in self._starter.wanting_code)

    def answer(self, question: str) -> ManualAnswer:
        text, code = (self._part(question, is_code) for is_code in (False, True))
        used = [line.cell for line in self._lines[question] if line.text.strip() and (text or code)]
        indexes = {*self._marked[question], *used}
        cells = tuple(sorted({self._cells[index].number for index in indexes}))
        return ManualAnswer(question, text, code, cells=cells)

    def _part(self, question: str, is_code: bool) -> str:
        lines = [line for line in self._lines[question] if (self._cells[line.cell].kind == "code") == is_code]
        written = {_key(text) for text in _written(line.text for line in lines)}
        prose, code = self._starter.scaffolds[question, False], self._starter.scaffolds[question, True]
        # To delete some of the options that a prose cell lists is to answer.
        if not written - code or written - code == prose - code:
            return ""
        cells = ("\n".join(line.text for line in each) for _, each in groupby(lines, lambda line: line.cell))
        return "\n\n".join(text.strip("\n").rstrip() for text in cells if text.strip())

    def _tag(self, cell: Cell) -> str:
        return next((name for name in self._starter.questions if answer_tag(name) in cell.tags), "")

    def _read(self, index: int, given: list[int], *, is_labelled: bool) -> None:
        """Read a cell that holds the text of these given cells, if any, and perhaps the student's too."""
        starter, cell = self._starter, self._cells[index]
        lines = cell.source.splitlines()
        unseen = [(key, number) for number in given for key in _keys(starter.given[number][1])]
        if given and not (lines and starter.labels.read(lines[0])[0]):
            self._question = starter.leads_to[given[0]]
        elif not is_labelled:
            lines = self._place_unlabelled(index, lines)
        elif not self._question:  # what stands above the label, such as an import
            self._question = next(label for line in lines if (label := starter.labels.read(line)[0]))
        for line in lines:
            label, line = starter.labels.read(line)
            key = _key(line)
            if label:
                self._follow_label(label, index)
            elif seen := _take_given(key, unseen):
                self._question = starter.leads_to[seen[1]]
                line = key[len(seen[0]) :].strip()
            elif key.startswith(f"{END_OF_ANSWER} ("):
                self._question, line = "", ""
            elif _CHECK.fullmatch(line):
                self._question, line = self._question if self._question in line else "", ""
            elif key in starter.sentences and key not in starter.scaffolds[self._question, False]:
                continue
            if _PLACEHOLDER.search(line):
                self._marked[self._question].append(index)
                line = _PLACEHOLDER.sub("", line).strip()
            self._lines[self._question].append(_Line(index, line))

    def _follow_label(self, label: str, index: int) -> None:
        # A copy of another question's answer cell, under a prompt whose own is gone, answers that prompt.
        is_copy = self._labelled[label] > 1 and self._marked[label]
        if not (is_copy and self._question and not self._labelled[self._question]):
            self._question = label
        self._marked[self._question].append(index)

    def _place_unlabelled(self, index: int, lines: list[str]) -> list[str]:
        """Weaker marks count where the place says nothing. Tags are copied along with their cells."""
        cell = self._cells[index]
        tag = self._tag(cell)
        bare, rest = self._starter.labels.read_bare(lines[0]) if lines else ("", "")
        if cell.kind == "code" and not cell.source.startswith("#"):
            bare = ""
        if bare and not (self._question and self._labelled[bare]):
            self._question = bare
            return [rest, *lines[1:]]
        if tag and (self._tagged[tag] == 1 or not (self._question or self._marked[tag])):
            self._question = tag
        if tag and tag == self._question:
            self._marked[tag].append(index)
        return lines


def _take_given(key: str, unseen: list[tuple[str, int]]) -> tuple[str, int] | None:
    """Remove and return the given line that this one begins with: a student may type on after it."""
    begun = [pair for pair in unseen if key == pair[0] or (key.startswith(pair[0]) and " " in pair[0])]
    if not begun:
        return None
    longest = max(begun, key=lambda pair: len(pair[0]))
    unseen.remove(longest)
    return longest
