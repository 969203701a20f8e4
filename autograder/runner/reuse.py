"""Follows the entry's variables, to find an answer whose name later work has taken over."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from autograder.runner.statements import Statement
from autograder.wire.loading import AnswerHistory, Load, Moment, Rebinding


class ValueLog:
    """A step is one top-level statement of the entry, and goes by its number among those that ran."""

    def __init__(self, load: Load) -> None:
        self.steps: list[Moment] = []
        self._load, self._code_cells = load, {number for number, _ in load.cells}
        self._checks: list[tuple[str, int]] = []
        self._changes: dict[str, list[int]] = {name: [] for name in load.variables}  # its answer, then others
        self._first_answers: dict[str, int] = {}

    def add(self, moment: Moment, statement: Statement, answered: list[str]) -> None:
        step = len(self.steps)
        self.steps.append(moment)
        self._checks += [(id, step) for id in statement.checks if id in self._load.questions]
        for name in answered:
            self._first_answers.setdefault(name, step)
        for name in self._changes.keys() & {*answered, *statement.alters}:
            self._changes[name].append(step)

    def is_reused(self, id: str, name: str) -> bool:
        """Whether the assignment itself has a later question go on with this variable."""
        return any(name in self._load.names_of(other) for other in self._load.questions_after(id))

    def check_before_reuse(self, id: str) -> Moment | None:
        """A check that is repeated below a later question with the same variable sees that one's answer."""
        rivals, changes = self._checks_of(*self._rivals(id)), self._changes_to(id)
        for check in reversed(self._checks_of(id) if rivals else []):
            changed = max((step for step in changes if step < check), default=-1)
            if not any(changed < step < check for step in rivals):
                return self.steps[check]
        return None

    def guess(self, id: str, histories: Mapping[str, AnswerHistory]) -> list[Moment]:
        """With no check, counts back from the next question that uses the same variable. Likeliest first."""
        if not (rivals := self._rivals(id)) or not self.steps:
            return []
        rival = histories[rivals[0]]
        moment = rival.checked or next(iter(rival.guessed), self.steps[-1])
        theirs = self.steps.index(moment) if moment in self.steps else 0
        ends = {
            name: [step - 1 for before, step in self._successions(name) if self._is_apart(before, step)]
            for name in self._load.names_of(id)
        }
        ends = {name: [step for step in steps if step < theirs] for name, steps in ends.items()}
        # The rival may set its names one by one, and begins with the first of them.
        lasts = [
            steps[-1] for name, steps in ends.items() if steps and name in self._load.names_of(rivals[0])
        ]
        found = sorted({step for steps in ends.values() for step in steps}, reverse=True)
        later = self._load.questions_after(id)
        checks = self._checks_of(*later[: later.index(rivals[0])]) if found else []
        return [self.steps[step] for step in dict.fromkeys([*checks[:1], *sorted(lasts)[:1], *found])]

    def reuses(self, id: str, checked: Moment | None) -> Iterator[Rebinding]:
        """The changes to its variables, up to `checked`, that come after the student has moved on."""
        if len(self._changes_to(id)) < 2:
            return
        names, own_checks = self._load.names_of(id), self._checks_of(id)
        earlier = self._load.questions[: self._load.questions.index(id)]
        later = {
            name for other in self._load.questions_after(id) for name in self._load.names_of(other)
        }.difference(names)
        moves = [step for name, step in self._first_answers.items() if name in later]
        moves += self._checks_of(*self._load.questions_after(id))
        end = self.steps.index(checked) if checked in self.steps else len(self.steps)
        for name in names:
            if any(name in self._load.names_of(other) for other in earlier):
                continue  # its earlier values are another question's answer
            for before, step in self._successions(name):
                reach = self._end_of_cell(step) if self._is_apart(before, step) else step
                if any(before < check < step for check in own_checks):
                    reach = next((check for check in own_checks if check > step), reach)
                is_new_exercise = not checked and self._has_text_between(before, step)
                if step < end and (is_new_exercise or any(before < move <= reach for move in moves)):
                    yield Rebinding(name, self.steps[step].place, self.steps[step - 1])

    def _rivals(self, id: str) -> list[str]:
        """The later questions that share a variable with this one."""
        variables = self._changes.keys() & self._load.names_of(id)
        return [
            other
            for other in self._load.questions_after(id)
            if variables.intersection(self._load.names_of(other))
        ]

    def _checks_of(self, *questions: str) -> list[int]:
        return [step for id, step in self._checks if id in questions]

    def _changes_to(self, id: str) -> list[int]:
        return [step for name in self._load.names_of(id) for step in self._changes.get(name, ())]

    def _successions(self, name: str) -> Iterator[tuple[int, int]]:
        return pairwise(self._changes.get(name, ()))

    def _cell(self, step: int) -> int | None:
        return self.steps[step].place.cell

    def _is_apart(self, before: int, step: int) -> bool:
        return self._cell(step) is None or self._cell(before) != self._cell(step)

    def _end_of_cell(self, step: int) -> int:
        while step + 1 < len(self.steps) and not self._is_apart(step, step + 1):
            step += 1
        return step

    def _has_text_between(self, before: int, step: int) -> bool:
        """Markdown cells have numbers too, and are not loaded."""
        between = range((self._cell(before) or 0) + 1, self._cell(step) or 0)
        return not self._code_cells.issuperset(between)


def forget_gathered_checks(statements: Sequence[Statement], load: Load) -> None:
    """Checks that were moved to the end of a notebook do not show where any one answer ends."""
    end = max((at + 1 for at, one in enumerate(statements) if one.checks), default=0)
    start = max((at + 1 for at, one in enumerate(statements[:end]) if not one.checks), default=0)
    before, run = statements[:start], statements[start:end]
    moved = {id for one in run for id in one.checks} - {id for one in before for id in one.checks}
    changed_later = (one.binds | one.alters for one in statements[end:])
    if len(moved) < 2 or any(names.intersection(load.variables) for names in changed_later):
        return
    # Checks that stand in their places also meet where the cells between them are left empty.
    cells = {one.place.cell or 0 for one in run}
    answered = [id for id in moved if any(one.binds.intersection(load.names_of(id)) for one in before)]
    if len(answered) > 1 or max(cells) - min(cells) < len(cells):
        for statement in run:
            statement.checks = [id for id in statement.checks if id not in moved]
