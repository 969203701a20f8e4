"""Chooses the moment of a notebook or script at which each question is judged.

A variable or a plot is judged at its last `check("question")`, and a function at the end. If the public tests
do better right after the answer was defined, that moment counts. Hidden tests take no part in the choice.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from autograder.course.outline import QuestionOutline
from autograder.errors import Unreadable
from autograder.judge.code_map import CodeMap
from autograder.judge.questions import QuestionRun, Score
from autograder.judge.tester import Tester
from autograder.remote.errors import clean, to_place
from autograder.remote.session import Session
from autograder.results import Kind
from autograder.wire.loading import AnswerHistory, Moment
from autograder.wire.messages import WirePlace

_NO_HISTORY = AnswerHistory(None, None, [], [])
_MOST_EARLIER_MOMENTS = 4
_MOST_CHANGES = 10


class Choice(NamedTuple):
    run: QuestionRun  # its public tests have run
    notes: tuple[str, ...] = ()  # for the student
    doubts: tuple[str, ...] = ()  # for staff, if the question loses points
    flags: tuple[str, ...] = ()  # for staff, whatever it earns


class Moments:
    """The sessions of one loaded submission, by moment. `end` stays its caller's to close."""

    def __init__(self, tester: Tester, end: Session, code: CodeMap, *, shown: bool = True) -> None:
        self.end = end
        self._tester, self._code, self._shown = tester, code, shown
        self._open: dict[str, Session] = {}

    @property
    def sessions(self) -> list[Session]:
        return [self.end, *self._open.values()]

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def release(self, run: QuestionRun) -> None:
        """End the runner of a question that has no more tests. Should it be needed again, it is reloaded."""
        has_hidden = any(one.test.hidden for one in self._tester.tests_of(run.question))
        if run.session is not self.end and not has_hidden:
            run.session.close()

    def choose(self, question: QuestionOutline, *, stop_early: bool = False) -> Choice:
        """Run the question's public tests, at more than one moment if they fail."""
        history = self.end.loaded.finished.histories.get(question.id, _NO_HISTORY)
        usual = history.checked if question.is_judged_at_check else None
        notes = tuple(_rebound_notes(question.id, history)) if usual else ()
        doubts = notes + tuple(_disturbed_doubts(question, history, usual))
        doubts += tuple(
            f"{clean(one.name)} changes at {_quote(one.place)}, which may be later work. "
            f"Check which value is the answer to {question.id}."
            for one in history.reused[:1]
        )
        if not (question.names or usual) and self.end.loaded.load.cells[0][0] is not None:
            doubts += (f'No check("{question.id}") shows which figures or files are its answer.',)
        if question.is_judged_at_check and not usual and history.guessed:
            usual = history.guessed[0]
            notes = doubts = (
                f'No check("{question.id}") ends its answer, and a later question uses the same variable, '
                f"so {question.id} was judged as it stood after {_quote(usual.place)}.",
            )
        try:
            session = self._session_at(usual)
        except Unreadable:
            session, notes = self.end, ()
            doubts = (f"{question.id} was judged at the end, since the code did not load up to its check.",)
        run = QuestionRun(self._tester, question.id, session, stop_early=stop_early)
        run.run_public()
        if not run.has_failed or stop_early or (Kind.LIMIT in run.kinds and not history.disturbed):
            return Choice(run, notes, doubts)
        best, best_moment = run, None
        for moment in self._earlier_moments(question, history, usual):
            other = self._try(question.id, moment)
            if other and other.score > best.score:
                best, other, best_moment = other, best, moment
            if other and other is not run:
                other.session.close()
            if not best.has_failed:
                break
        if best_moment is None:
            return Choice(run, notes, doubts)
        self._open[f"{best_moment.key} for {question.id}"] = best.session
        reuses = (one for one in history.reused if one not in history.disturbed)
        if change := next((one for one in reuses if one.before == best_moment), None):
            note = (
                f"{question.id} was judged as it stood after {_quote(best_moment.place)}, "
                f"because {clean(change.name)} is used again at {_quote(change.place)}."
            )
            return Choice(best, (note,), flags=(f"{note} Check that this was not meant as the answer.",))
        if history.guessed or not self._shown:
            note = f"{question.id} was judged as it stood after {_quote(best_moment.place)}."
        else:
            note = self._explain(question.id, history, best_moment, usual, best.score)
        return Choice(best, (note,), (note,))

    def _session_at(self, moment: Moment | None) -> Session:
        if moment is None or not self._code.may_differ_after(moment.place):
            return self.end
        if moment.key not in self._open:
            self._open[moment.key] = self.end.at(moment.key, shown=self._shown)
        return self._open[moment.key]

    def _earlier_moments(
        self, question: QuestionOutline, history: AnswerHistory, usual: Moment | None
    ) -> list[Moment]:
        """Latest first: a helper may be defined after the answer, and before the line that breaks it."""
        if history.guessed and not history.checked:
            last = self.end.loaded.finished.steps[-1:]  # the later question may have been left out
            return [*history.guessed[1:_MOST_EARLIER_MOMENTS], *last]
        earlier_values = [one.before for one in reversed(history.reused[:_MOST_CHANGES])]
        if history.defined is None or not self._code.may_differ_after(history.defined.place):
            return earlier_values
        # A variable may be built up in place over many cells, before the one that spoils it.
        changes = enumerate(history.disturbed[:_MOST_CHANGES], 1)
        before = [
            one.before for n, one in changes if n < _MOST_EARLIER_MOMENTS or one.name in question.variables
        ]
        moments = {one.key: one for one in (*reversed(before), history.defined, *earlier_values)}
        return [one for one in moments.values() if usual is None or _order(one.place) < _order(usual.place)]

    def _try(self, question: str, moment: Moment) -> QuestionRun | None:
        try:
            session = self.end.at(moment.key, shown=self._shown)
        except Unreadable:
            return None
        try:
            run = QuestionRun(self._tester, question, session)
            run.run_public()
        except BaseException:
            session.close()
            raise
        return run

    def _explain(
        self, question: str, history: AnswerHistory, good: Moment, bad: Moment | None, score: Score
    ) -> str:
        steps = self.end.loaded.finished.steps
        steps = [one for one in steps if _order(one.place) > _order(good.place)]
        steps = [one for one in steps if bad is None or _order(one.place) <= _order(bad.place)]
        culprit = None
        with suppress(Exception):  # the verdicts stand, whichever line it was
            culprit = self._first_worse(question, steps, {one.place for one in history.disturbed}, score)
        cause = f"{_quote(culprit.place)} breaks it" if culprit else "something later breaks it"
        return f"{question} was judged as it stood after {to_place(good.place)}, because {cause}."

    def _first_worse(
        self, question: str, steps: Sequence[Moment], suspects: set[WirePlace], score: Score
    ) -> Moment | None:
        """A binary search, which first looks either side of each suspect."""
        hints = [n for index, one in enumerate(steps) if one.place in suspects for n in (index, index - 1)]
        good, bad = -1, len(steps)
        while bad - good > 1:
            probe = next((n for n in hints[: 2 * _MOST_EARLIER_MOMENTS] if good < n < bad), (good + bad) // 2)
            if (run := self._try(question, steps[probe])) is None:
                return None
            with closing(run.session):
                good, bad = (good, probe) if run.score < score else (probe, bad)
        return steps[bad] if bad < len(steps) else None


def _rebound_notes(question: str, history: AnswerHistory) -> Iterator[str]:
    assert history.checked
    for name, place in {one.name: one.place for one in history.rebound[:20]}.items():
        yield (
            f"{clean(name)} was judged as it stood at {_quote(history.checked.place)}. It changes later, at "
            f'{_quote(place)}. If that is your answer, put check("{question}") after it.'
        )


def _disturbed_doubts(
    question: QuestionOutline, history: AnswerHistory, usual: Moment | None
) -> Iterator[str]:
    """Only a function reads names after it is defined."""
    has_function = question.names != question.variables
    for one in [one for one in history.disturbed if has_function and one.name not in question.variables][:1]:
        if usual is None or _order(one.place) < _order(usual.place):
            yield f"{question.id} uses {clean(one.name)}, which changes later, at {_quote(one.place)}."


def _order(place: WirePlace) -> tuple[int, int]:
    return place.cell or 0, place.line


def _quote(place: WirePlace) -> str:
    return f"{to_place(place)} (`{clean(place.source[:80])}`)"
