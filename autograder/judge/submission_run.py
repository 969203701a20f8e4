"""Takes one loaded submission through the steps of judging, in the order that keeps hidden inputs hidden."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from autograder.course.outline import Outline, QuestionOutline
from autograder.errors import AssignmentError, Unreadable, WorkerFault
from autograder.judge.code_map import CodeMap
from autograder.judge.follow_through import FollowThrough, JudgedQuestion, answers_used, new_error
from autograder.judge.moments import Choice, Moments
from autograder.judge.questions import QuestionRun
from autograder.judge.tester import Tester
from autograder.remote.forms import Form
from autograder.remote.session import Session


class SubmissionRun:
    """Closing it closes `session`, and every session made from that."""

    def __init__(self, tester: Tester, outline: Outline, session: Session, code: CodeMap) -> None:
        self.session = session
        self.judged: list[JudgedQuestion] = []
        self._tester, self._outline, self._code = tester, outline, code
        self._moments = Moments(tester, session, code)

    @property
    def earned(self) -> Fraction:
        return sum((one.own.score.points for one in self.judged), Fraction(0))

    @property
    def has_failed(self) -> bool:
        return any(one.has_failed for one in self.judged)

    @property
    def sessions(self) -> list[Session]:
        return self._moments.sessions

    def failed_lines(self) -> dict[str, str]:
        """The file and line at which each failed test stopped, by its id."""
        outcomes = (outcome for one in self.judged for outcome in one.own.outcomes)
        return {one.collected.test.id: one.miss.where or one.collected.where for one in outcomes if one.miss}

    def forms(self) -> dict[str, set[Form]]:
        """Of each test's results, by its id."""
        return {
            each.collected.test.id: each.evidence.forms for one in self.judged for each in one.own.outcomes
        }

    def close(self) -> None:
        self._moments.close()
        self.session.close()

    def run_tests(self, questions: Sequence[QuestionOutline], *, stop_early: bool) -> None:
        """Every public test runs, and every moment is chosen, before any hidden input is sent."""
        judged: dict[str, JudgedQuestion] = {}
        # Those judged at the end come last here and first below, so that their fixtures are built once.
        for question in sorted(questions, key=lambda one: not one.is_judged_at_check):
            if stop_early and any(one.has_failed for one in judged.values()):
                choice = Choice(QuestionRun(self._tester, question.id, self.session))
                choice.run.stop()
                choice.run.run_public()
            else:
                choice = self._moments.choose(question, stop_early=stop_early)
                self._moments.release(choice.run)
            judged[question.id] = JudgedQuestion(question, *choice)
        self.judged = [judged[question.id] for question in questions]
        self.session.expose()
        for one in sorted(self.judged, key=lambda one: one.own.session is not self.session):
            if stop_early and self.has_failed:
                one.own.stop()
            one.own.run_hidden()

    def follow_slips(
        self, follow_through: FollowThrough | None, diagnose: Callable[[QuestionRun], None]
    ) -> None:
        """Follow earlier slips through, and `diagnose` each run that shows a question's own fault."""
        right: list[QuestionOutline] = []
        wrong: list[QuestionOutline] = []
        ordered = follow_through.in_order(self.judged) if follow_through else self.judged
        for one in ordered:
            if not one.has_failed:
                right.append(one.outline)
                continue
            used = answers_used(one, wrong, self._code)
            if not used or (follow_through and not follow_through.applies_to(one)):
                diagnose(one.own)
            elif follow_through:
                try:
                    run = follow_through.judge_again(one, wrong, used, right)
                except (Unreadable, AssignmentError, WorkerFault) as error:
                    one.doubts += (f"{one.outline.id} could not be judged with a right {used[0]}. {error}",)
                else:
                    if run.score >= one.own.score and not new_error(one.own, run):
                        diagnose(run)
            (wrong if one.has_failed else right).append(one.outline)

    def suggest_earlier_causes(self) -> None:
        """For `check`, which has no reference to follow a slip through with."""
        passed = {one.outline.id for one in self.judged if not one.has_failed}
        failed = {one.outline.id for one in self.judged if one.has_failed}
        for one in self.judged:
            earlier = self._outline.questions[: self._outline.ids.index(one.outline.id)]
            suspects = [other for other in earlier if other.id not in passed] if one.has_failed else []
            if used := answers_used(one, suspects, self._code):
                causes = " and ".join([name for name in used if name in failed] or used)
                one.notes += (
                    f"{one.outline.id} uses your {causes}, so its failure may come from there. "
                    "In grading, a slip in an earlier answer costs only that question.",
                )
