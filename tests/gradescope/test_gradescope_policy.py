"""The late and attempt policy, from Gradescope's metadata; and the `[gradescope]` settings."""

import json
from fractions import Fraction

import pytest
from gradescope_site import DUE, EARLY, metadata, seen_by_student

from autograder.course.config import Gradescope
from autograder.course.policy import Policy
from autograder.errors import InputError
from autograder.gradescope import report
from autograder.gradescope.history import CountedScore, History
from autograder.results import Failure, Kind, QuestionResult, Result, Status, Test, Verdict

FIRST, SECOND = "2026-02-20T10:00:00-08:00", "2026-02-21T10:00:00-08:00"
LATE, LATER = "2026-03-06T12:00:00-08:00", "2026-03-09T12:00:00-08:00"
DAILY = Policy(late_percent_per_day=10)

CASES = {
    "the due minute is on time": (DAILY, metadata("2026-03-05T23:59:59.9-08:00"), 7),
    "another offset": (DAILY, metadata("2026-03-06T07:59:00Z"), 7),
    "a day late": (DAILY, metadata(LATE), 6),
    "no penalty by default": (Policy(), metadata(LATER), 7),
    "an extension": (DAILY, metadata(LATE, own_due=[LATER]), 7),
    "a group has its latest date": (DAILY, metadata(LATE, own_due=[DUE, LATER]), 7),
    "no dates of one's own": (DAILY, metadata(LATE) | {"users": [{"id": 1}]}, 6),
    "staff test with no user": (DAILY, metadata(LATE, own_due=[]), 6),
    "the policy's own date": (Policy("2026-02-28", "America/Los_Angeles", late_percent=50), metadata(), 2),
    "the last counts": (Policy(attempts=3), metadata(earlier=[(FIRST, 9)]), 7),
    "an earlier best": (Policy(count="best"), metadata(earlier=[(FIRST, "9.0"), (SECOND, 2)]), 9),
    "a new best": (Policy(count="best"), metadata(earlier=[(FIRST, 3)]), 7),
    "best after penalties": (Policy(count="best", late_percent=30), metadata(LATE, [(FIRST, 5)]), 5),
    "no penalty twice": (Policy(attempts=1, late_percent=30), metadata(LATER, [(LATE, 4)]), 4),
    "too late": (Policy(max_late_days=1), metadata(LATER), 0),
    "too late, after one in time": (Policy(max_late_days=1), metadata(LATER, [(FIRST, 4)]), 4),
    "over the limit": (Policy(attempts=1), metadata(earlier=[(SECOND, 5), (FIRST, 4)]), 4),
    "our fault is no attempt": (Policy(attempts=1), metadata(earlier=[(FIRST, "-1.0")]), 7),
    "nor is Gradescope's": (Policy(attempts=1), metadata(earlier=[(FIRST, 0, True)]), 7),
    "a rerun ignores later ones": (Policy(attempts=1), metadata(earlier=[(EARLY, 1), (LATE, 1)]), 7),
}


def history(tmp_path, policy, about):
    (tmp_path / "about.json").write_text(json.dumps(about))
    return History(policy, tmp_path / "about.json")


@pytest.mark.parametrize(("policy", "about", "score"), CASES.values(), ids=CASES)
def test_the_score_of_seven_points_out_of_ten(tmp_path, policy, about, score):
    assert history(tmp_path, policy, about).counted_score(Fraction(7), Fraction(10)).score == score


def test_an_attempt_still_being_graded_is_an_attempt_but_never_a_zero(tmp_path):
    second = history(tmp_path, Policy(attempts=1), metadata(earlier=[(FIRST, None)]))
    assert second.refused
    with pytest.raises(InputError, match="no score yet"):
        second.counted_score(Fraction(7), Fraction(10))


def test_without_a_policy_no_metadata_is_needed(tmp_path):
    assert History(Policy(), tmp_path / "absent.json").counted_score(Fraction(7), Fraction(10)).score == 7


@pytest.mark.parametrize("reveal", [False, True])
@pytest.mark.parametrize("hidden_tests", ["after_published", "after_due_date", "visible"])
def test_the_settings_say_when_hidden_tests_are_shown_and_how_much_of_them(hidden_tests, reveal):
    verdict = Verdict(Test("t", "A title", Fraction(1), True), Failure(Kind.WRONG, "No.", call="f(31337)"))
    whole = Result(Status.GRADED, questions=(QuestionResult("f", (verdict,)),))
    settings = Gradescope(hidden_tests=hidden_tests, reveal=reveal)
    text = report.encode(report.graded(Result(Status.GRADED), whole, "", CountedScore(Fraction(0)), settings))
    assert (b"31337" in text) == reveal
    seen = seen_by_student(json.loads(text))
    assert ("A title" in str(seen)) == ("score" in seen) == (hidden_tests == "visible")
