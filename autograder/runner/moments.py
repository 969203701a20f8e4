"""Follows the loading, and notes the moments at which each question's answer might be judged."""

from collections import Counter
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from autograder.runner.answers import Answers
from autograder.runner.reuse import ValueLog
from autograder.runner.sources import Sources, whole_cell
from autograder.runner.statements import IMPORTS, Statement
from autograder.runner.uses import UNBOUND, Use, global_value, uses_of
from autograder.submission.syntax import DEFINITIONS
from autograder.wire.loading import AnswerHistory, Load, Moment, Rebinding, short_name

_MOST_REBINDINGS = 10  # of each question


class _Question:
    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)
        self.checked: Moment | None = None
        self.unanswered_at_check: set[str] = set()
        self.defined: Moment | None = None
        self.is_new = False  # answered, and nothing that could harm the answer has run since
        self.cell: tuple[str, int] | None = None  # of its answer, until another's is given there
        self.uses: list[Use] = []
        self.rebound: list[Rebinding] = []
        self.disturbed: list[Rebinding] = []

    def note_change(self, change: Rebinding) -> None:
        """Of one of its variables. Halfway through a cell is no state that the student saw."""
        cell = whole_cell(change.place)
        earlier = (one.place for one in self.disturbed[-_MOST_REBINDINGS:] if one.name in self.names)
        if cell is None or all(whole_cell(one) != cell for one in earlier):
            self.disturbed.append(change)


class MomentRecorder:
    def __init__(
        self, load: Load, sources: Sources, answers: Answers, at_moment: Callable[[str], bool]
    ) -> None:
        """`at_moment` is told of each moment that the judge may ask for, and says whether to stop there."""
        self.stopped = False
        self.values = ValueLog(load)
        self._load, self._sources, self._answers, self._at_moment = load, sources, answers, at_moment
        self._questions = {question: _Question(load.names_of(question)) for question in load.questions}
        self._runs: Counter[str] = Counter()
        self._last: Moment | None = None
        self._is_at_last = False  # no statement has begun since
        self._offered = ""

    def before(self, statement: Statement, namespace: dict[str, Any]) -> None:
        if self._is_at_last:
            for question in self._questions.values():
                is_threat = any(self._threatens(statement, namespace, use) for use in question.uses)
                if question.is_new and (is_threat or not self._is_harmless(statement)):
                    question.defined, question.is_new = self._last, False
                    if all(map(self._answers.is_answered, question.names)):  # or else it will move on
                        self._offer()
                elif is_threat and not question.disturbed:
                    self._offer()
        self._is_at_last = False

    def after(self, statement: Statement, namespace: dict[str, Any], answered: list[str]) -> None:
        self._runs[statement.key] += 1  # a file may be run twice
        moment = Moment(f"{statement.key}#{self._runs[statement.key]}", statement.place)
        for id, question in self._questions.items():
            self._follow(id, question, statement, namespace, [n for n in answered if n in question.names])
        for question in self._questions.values() if answered else ():
            is_its_own = any(name in question.names for name in answered)
            question.cell = whole_cell(statement.place) if is_its_own else None
        if statement.place.file == self._load.entry:
            self.values.add(moment, statement, answered)
        self._last, self._is_at_last = moment, True
        for question in (self._questions[id] for id in statement.checks if id in self._questions):
            for change in question.rebound:  # it may have been right at the check before
                question.note_change(change)
            question.checked, question.rebound = moment, []
            question.unanswered_at_check = {n for n in question.names if not self._answers.is_answered(n)}
            if not question.names or any(name in self._load.variables for name in question.names):
                self._offer()
        self.stopped |= moment.key == self._load.until

    def histories(self) -> dict[str, AnswerHistory]:
        histories: dict[str, AnswerHistory] = {}
        for id, question in reversed(self._questions.items()):
            # Cells are run out of order, so the check may well stand above the answer that it passed.
            if any(map(self._answers.is_answered, question.unanswered_at_check)):
                question.checked, question.rebound = None, []
            checked = question.checked and (self.values.check_before_reuse(id) or question.checked)
            rebound = [one for one in question.rebound if not self.values.is_reused(id, one.name)]
            guessed = [] if checked else self.values.guess(id, histories)[:_MOST_REBINDINGS]
            reused = [] if guessed else list(self.values.reuses(id, checked))
            for changes in (question.disturbed, reused):
                del changes[_MOST_REBINDINGS // 2 : -_MOST_REBINDINGS // 2]
            histories[id] = AnswerHistory(
                checked,
                question.defined,
                rebound[:_MOST_REBINDINGS],
                question.disturbed,
                tuple(guessed),
                tuple(reused),
            )
        return histories

    def _follow(
        self,
        id: str,
        question: _Question,
        statement: Statement,
        namespace: dict[str, Any],
        answered: list[str],
    ) -> None:
        variables = [name for name in question.names if name in self._load.variables]
        touched = [
            name
            for name in variables
            if name in answered
            or (
                self._answers.home(name) is namespace
                and short_name(name) in statement.binds | statement.alters
            )
        ]
        if question.checked and self._last and not question.unanswered_at_check:
            question.rebound += [Rebinding(name, statement.place, self._last) for name in touched]
            answered, touched = [name for name in answered if name not in variables], []
        changed = [use for use in question.uses if use.has_changed or _is_altered(use, statement, namespace)]
        if question.cell and question.cell == whole_cell(statement.place):
            answered = answered or touched  # a change in place is part of the answer
        if answered:
            question.defined, question.is_new, question.disturbed = None, True, []
        elif self._last:
            names = [use.name for use in changed if use.value is not UNBOUND]
            question.disturbed += [Rebinding(name, statement.place, self._last) for name in names]
            for name in filter(self._answers.is_answered, touched):
                question.note_change(Rebinding(name, statement.place, self._last))
        if answered or changed:
            answers = self._answers.settle()
            question.uses = uses_of(
                [answers[name] for name in question.names if name in answers], self._sources
            )

    def _is_harmless(self, statement: Statement) -> bool:
        is_check = not statement.binds and any(id in self._questions for id in statement.checks)
        defines = isinstance(statement.node, DEFINITIONS + IMPORTS) and "*" not in statement.binds
        return is_check or defines or statement.only_shows_names

    def _threatens(self, statement: Statement, namespace: dict[str, Any], use: Use) -> bool:
        if use.namespace is not namespace or global_value(namespace, use.name) is UNBOUND:
            return False
        is_same_import = isinstance(statement.node, IMPORTS) and isinstance(use.value, ModuleType)
        return (use.name in statement.binds and not is_same_import) or _is_altered(use, statement, namespace)

    def _offer(self) -> None:
        if self._last and self._last.key != self._offered and not self.stopped:
            self._offered = self._last.key
            self.stopped = self._at_moment(self._last.key)


def _is_altered(use: Use, statement: Statement, namespace: dict[str, Any]) -> bool:
    """`np.append(a, b)` alters no `np`, though `np.mean = 3` does."""
    if use.namespace is not namespace or use.name not in statement.alters:
        return False
    return not isinstance(use.value, ModuleType) or use.name in statement.stores_into
