"""Charges a slip once: a question that used an earlier wrong answer is judged again with a right one.

Only earlier questions stand in, in one order for all, or two answers that call each other would both pass. A
run with stand-ins has held the reference's values, so only its verdicts are kept, and none of its text.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

from autograder.course.outline import QuestionOutline
from autograder.course.questions import answer_statements
from autograder.judge.code_map import CodeMap
from autograder.judge.loaded_reference import LoadedReference
from autograder.judge.moments import Moments
from autograder.judge.questions import QuestionRun
from autograder.judge.stand_ins import StandIns
from autograder.judge.tester import Tester
from autograder.remote.session import Session
from autograder.results import Failure, Kind, LoadProblem, Place, Verdict
from autograder.wire.loading import Found, short_name

# The judge alone words the summaries of these.
_OUR_WORDS = {Kind.CHANGED_ARGUMENT, Kind.FORBIDDEN, Kind.LIMIT, Kind.NON_ANSWER, Kind.NOT_RUN, Kind.PARTIAL}
_ALL = 2**31
_MOST_HANDOVERS = 3  # tried besides the earliest, where it is not clear when the work on an answer ends


class _Manner(NamedTuple):
    """How the stand-ins are put in."""

    copies_forms: bool = False
    doubts_left_alone: int = _ALL
    also: tuple[QuestionOutline, ...] = ()  # right answers, whose place the reference's take too


@dataclass
class JudgedQuestion:
    """What is known of one question so far."""

    outline: QuestionOutline
    own: QuestionRun  # on the student's code alone
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    better: QuestionRun | None = None  # with stand-ins, if that earned more
    stood_in: tuple[str, ...] = ()
    tried_with: Sequence[str] = ()  # the questions whose stand-ins it used, whatever that earned

    @property
    def has_failed(self) -> bool:
        return (self.better or self.own).has_failed

    def verdicts(self) -> tuple[Verdict, ...]:
        own = self.own.verdicts()
        if self.better is None:
            return own
        pairs = zip(self.better.verdicts(), own, strict=True)
        return tuple(_without_text(verdict, mine, self.stood_in) for verdict, mine in pairs)


def answers_used(judged: JudgedQuestion, earlier: Sequence[QuestionOutline], code: CodeMap) -> list[str]:
    """The questions among `earlier` whose answers this one's code or tests use."""
    question = judged.outline
    found = judged.own.session.loaded.answers
    functions = [name for name in question.names if name not in question.variables]
    if not earlier or (
        functions and all(name in found and found[name].found is Found.STUB for name in functions)
    ):
        return []
    used = _names_used(judged, code)
    return [one.id for one in earlier if used & set(map(short_name, (*one.names, *one.also_sets)))]


def _names_used(judged: JudgedQuestion, code: CodeMap) -> set[str]:
    question = judged.outline
    asked = judged.own.names_used - set(question.names)
    return code.used_by(question.id, question.names) | (code.used_by(question.id, asked) if asked else set())


class FollowThrough:
    """Judges a submission's questions again, in order. One runner serves until the stand-ins change."""

    def __init__(self, tester: Tester, session: Session, code: CodeMap, reference: LoadedReference) -> None:
        self._tester, self._session, self._code, self._reference = tester, session, code, reference
        self._open = ExitStack()
        self._standing_in: Sequence[QuestionOutline] = ()
        self._manner = _Manner()

    def close(self) -> None:
        self._standing_in = ()
        self._open.close()

    def in_order(self, judged: list[JudgedQuestion]) -> list[JudgedQuestion]:
        """A function moves up before an answer that uses it, in the student's code and the reference's."""
        if sum(one.has_failed for one in judged) < 2:
            return judged
        outlines, ordered, begun = [one.outline for one in judged], [], set()

        def place(at: int) -> None:
            begun.add(at)
            used = answers_used(judged[at], outlines, self._code)
            for number, other in enumerate(outlines):
                if number in begun or other.id not in used:
                    continue
                if number < at or (not other.variables and self._reference.uses(outlines[at], other)):
                    place(number)
            ordered.append(judged[at])

        for at in range(len(judged)):
            if at not in begun:
                place(at)
        return ordered

    def applies_to(self, judged: JudgedQuestion) -> bool:
        """Not to a quiz: `q2 = "A" if q1 is None else "B"` would be two guesses."""
        return not self._reference.is_quiz_question(judged.outline)

    def judge_again(
        self,
        judged: JudgedQuestion,
        wrong: Sequence[QuestionOutline],
        used: Sequence[str],
        right: Sequence[QuestionOutline],
    ) -> QuestionRun:
        """Gives the run with `wrong` standing in, and keeps it in `judged` if it is the better one."""
        wrong = [one for one in wrong if not self._holds_its_answer(one, judged.outline)]
        if not (used := [question for question in used if any(one.id == question for one in wrong)]):
            return judged.own
        judged.tried_with = used
        halves = self._used_in_part(judged, wrong)
        run = self._best_run(judged, wrong, self._readers(judged, right) if halves else ())
        for kind in sorted((run.kinds - judged.own.kinds) & {Kind.LIMIT, Kind.CRASHED, Kind.UNUSABLE}):
            judged.doubts += (f"{run.question} was judged again with a right {used[0]}, and failed: {kind}.",)
        if unreliable := [question for question in used if question in self._stand_ins.unreliable]:
            judged.doubts += (
                f"{run.question} uses {unreliable[0]}, which is wrong and is built on a library's class. "
                "The reference's may not have worked in its place, so check whether one slip cost both.",
            )
        elif error := new_error(judged.own, run):
            judged.doubts += (
                f"{run.question} uses {' and '.join(used)}, which lost points. With the reference's answers "
                f"in place of the wrong ones, {error} raises an error. Check whether one slip cost both.",
            )
        elif passed_on := [one.id for one in halves if judged.own.names_used.intersection(one.names)]:
            judged.doubts += (
                f"{run.question} uses {passed_on[0]}, which is wrong and whose functions may share a layout "
                "of the student's own. The reference's may not fit, so check whether one slip cost both.",
            )
        if run.score > judged.own.score:
            values = {one.id for one in wrong if one.variables or one.also_sets}
            reached = self._stand_ins.called | self._stand_ins.classes | values
            named = [question for question in used if question in reached]
            judged.stood_in = tuple(named or [one.id for one in wrong if one.id in self._stand_ins.called])
            judged.better = run if judged.stood_in else None
        return run

    def _used_in_part(
        self, judged: JudgedQuestion, wrong: Sequence[QuestionOutline]
    ) -> list[QuestionOutline]:
        """A forward pass without its backward one, say: its cache then goes to other code."""
        used = _names_used(judged, self._code)
        functions = {one: set(map(short_name, set(one.names) - set(one.variables))) for one in wrong}
        return [one for one, names in functions.items() if names & used and names - used]

    def _readers(
        self, judged: JudgedQuestion, right: Sequence[QuestionOutline]
    ) -> tuple[QuestionOutline, ...]:
        """The right functions that a question uses. The reference's would understand each other."""
        used = answers_used(judged, right, self._code)
        return tuple(
            one
            for one in right
            if one.id in used
            and not (one.variables or one.also_sets or self._holds_its_answer(one, judged.outline))
        )

    def _best_run(
        self, judged: JudgedQuestion, wrong: list[QuestionOutline], readers: tuple[QuestionOutline, ...]
    ) -> QuestionRun:
        """Its runner is the one left open."""
        best = self._run(judged, wrong, manner := self._manner._replace(also=()))
        doubts = min(self._moments.end.loaded.finished.doubtful_changes, _MOST_HANDOVERS)
        others = [manner._replace(doubts_left_alone=n) for n in (_ALL, *reversed(range(doubts)))]
        if new_error(judged.own, best):
            # The student's code may rely on the form of their own results: a Series, or a step's name.
            others += [one._replace(copies_forms=not manner.copies_forms) for one in others]
        others += [manner._replace(also=readers)]
        is_forgiving = False
        for other in [one for one in others if one != manner]:
            if not best.has_failed:
                break
            run = self._run(judged, wrong, other)
            if run.score > best.score or (run.score == best.score and new_error(judged.own, best)):
                is_forgiving = run.score > best.score and other.doubts_left_alone < manner.doubts_left_alone
                best, manner = run, other
        if is_forgiving and best.score > judged.own.score:
            judged.flags += (
                f"{best.question} does better only if later changes to an earlier, wrong answer are taken as "
                "part of that answer. Check that they are not a slip of their own.",
            )
        return best if manner == self._manner else self._run(judged, wrong, manner)

    def _run(self, judged: JudgedQuestion, wrong: list[QuestionOutline], manner: _Manner) -> QuestionRun:
        if (wrong, manner) != (self._standing_in, self._manner):
            self._manner = manner
            self._load(wrong)
        self._moments.close()  # those of the question before
        self._stand_ins.called = set(self._called_in_loading)
        run = self._moments.choose(judged.outline).run
        self._moments.end.expose()
        run.run_hidden()
        return run

    def _holds_its_answer(self, earlier: QuestionOutline, question: QuestionOutline) -> bool:
        """Whether standing in would replace the very answer under test: two questions may test one."""
        assignment = self._reference.assignment
        theirs = answer_statements(assignment.code, earlier)
        own = [each for each in answer_statements(assignment.code, question) if each not in theirs]
        tested = set(question.names)
        used = {getattr(node, "id", "") for node in assignment.test_code.get(question.id, ())}
        if not tested and not (own and used & {"figures_of", "written_file"}):
            tested = assignment.tested_names.get(question.id, set())
        shared = {name.partition(".")[0] for name in tested} | tested
        shared &= {*earlier.names, *earlier.also_sets}
        # A variable stands in only up to its own check, so a later question may set it again.
        return bool(shared - {name for each in own for name in each.changes if name in question.variables})

    def _load(self, wrong: Sequence[QuestionOutline]) -> None:
        self.close()
        self._stand_ins = StandIns(self._reference, [*wrong, *self._manner.also])
        self._open.enter_context(self._stand_ins.guarded())
        stand_ins = {
            name: one._replace(copies_form=self._manner.copies_forms)
            for name, one in self._stand_ins.by_name.items()
        }
        session = self._session.with_stand_ins(stand_ins, self._manner.doubts_left_alone)
        self._open.callback(session.close)
        self._moments = Moments(self._tester, session, self._code, shown=False)
        self._open.callback(self._moments.close)
        self._called_in_loading = set(self._stand_ins.called)
        self._standing_in = list(wrong)


def new_error(own: QuestionRun, run: QuestionRun) -> Place | None:
    """Where a run with stand-ins that lost points raised an error, and the student's own did not."""
    errors = _errors(run) if run.has_failed else []
    known = _errors(own) if errors else []
    return next((place for place, message in errors if (place, message) not in known), None)


def _errors(run: QuestionRun) -> list[tuple[Place, str]]:
    failures = [one.miss.failure for one in run.outcomes if one.miss and one.miss.failure.kind is Kind.RAISED]
    errors: list[Failure | LoadProblem] = [*run.session.loaded.problems, *failures]
    return [(one.place, one.message.partition(":")[0]) for one in errors if one.place]


def _without_text(verdict: Verdict, own: Verdict, stood_in: Sequence[str]) -> Verdict:
    if verdict.failure is None:
        return verdict
    if verdict.failure.kind in _OUR_WORDS:
        return Verdict(verdict.test, Failure(verdict.failure.kind, verdict.failure.summary), verdict.share)
    if own.failure and own.failure.kind not in _OUR_WORDS:
        return own
    summary = f"This test fails even with a right {' and '.join(stood_in)} in place of yours."
    return Verdict(verdict.test, Failure(Kind.WRONG, summary))
