"""Deadlines, penalties and attempts, as a pure computation and as assignment.toml spells them."""

from datetime import datetime
from fractions import Fraction

import pytest

from autograder.course.config import read_config
from autograder.course.policy import Policy
from autograder.errors import AssignmentError
from autograder.gradebook.lateness import Extension, Scored, apply_policy

DUE = {"due": datetime(2026, 3, 5, 23, 59), "time_zone": "America/Chicago"}
DAILY = {**DUE, "late_percent_per_day": 10}


def attempt(when=None, points=8, late=False):
    return Scored(Fraction(points), when and datetime.fromisoformat(when), late)


def standing(policy, one, extension=None):
    return apply_policy(Policy(**policy), [one], Fraction(10), extension)[1][0]


@pytest.mark.parametrize(
    ("policy", "when", "days", "penalty"),
    [
        (DAILY, "2026-03-05 23:59:59", 0, 0),
        (DAILY, "2026-03-06 00:00:00", 1, 1),
        (DAILY, "2026-03-06 23:59:59", 1, 1),
        (DAILY, "2026-03-07 00:00:00", 2, 2),
        (DAILY, "2026-03-06 05:30Z", 0, 0),
        (DAILY, "2026-03-06 06:00Z", 1, 1),
        (DAILY, "2026-04-06 00:00", 32, 8),
        (DUE, "2026-03-09 12:00", 4, 0),
        ({**DAILY, "grace_minutes": 15}, "2026-03-06 00:14:30", 0, 0),
        ({**DAILY, "grace_minutes": 15}, "2026-03-06 00:15:00", 1, 1),
        ({**DAILY, "percent_of": "earned"}, "2026-03-06 09:00", 1, Fraction(4, 5)),
        ({**DAILY, "late_percent": 2.5}, "2026-03-07 09:00", 2, Fraction(9, 4)),
        ({**DAILY, "max_late_days": 1}, "2026-03-06 09:00", 1, 1),
        ({**DAILY, "max_late_days": 1}, "2026-03-07 09:00", 2, 8),
        # The clocks go back on 1 November and forward on 8 March: those days have 25 and 23 hours.
        ({**DAILY, "due": datetime(2026, 10, 31, 23, 59)}, "2026-11-01 23:30-06:00", 1, 1),
        ({**DAILY, "due": datetime(2026, 3, 7, 23, 59)}, "2026-03-09 00:30-05:00", 2, 2),
        ({"due": "2026-03-05 12:00 +01:00", "late_percent": 50}, "2026-03-05 12:30", 1, 5),
    ],
)
def test_lateness_and_its_cost(policy, when, days, penalty):
    found = standing(policy, attempt(when))
    assert (found.days_late, found.penalty) == (days, penalty)


def test_a_bare_late_flag_costs_nothing_by_the_day():
    found = standing({**DAILY, "max_late_days": 0}, attempt(late=True))
    assert (found.days_late, found.penalty, found.refused) == (None, 0, "")
    assert "unknown time" in found.doubt


def test_a_bare_late_flag_costs_the_flat_penalty_unless_something_may_excuse_it():
    flat = {**DUE, "late_percent": 20}
    assert standing(flat, attempt(late=True)).penalty == 2
    assert standing(flat, attempt()).penalty == 0
    for found in [
        standing({**flat, "grace_minutes": 5}, attempt(late=True)),
        standing(flat, attempt(late=True), Extension(days=1)),
    ]:
        assert found.penalty == 0
        assert "Nothing was deducted" in found.doubt


def test_an_extension_moves_the_deadline():
    late = attempt("2026-03-08 10:00")
    assert standing(DAILY, late).penalty == 3
    assert standing(DAILY, late, Extension(days=2)).penalty == 1
    assert standing(DAILY, late, Extension(due=datetime(2026, 3, 8, 12))).penalty == 0


@pytest.mark.parametrize(
    ("policy", "extension", "counts"),
    [
        (DAILY, None, 3),
        ({**DUE, "count": "Best"}, None, 2),
        ({**DAILY, "count": "best"}, None, 1),  # 7 on time beats 9 less 3
        ({**DAILY, "attempts": 1}, None, 0),
        ({**DAILY, "attempts": 1}, Extension(attempts=3), 2),
        ({**DUE, "count": "best", "attempts": 2}, None, 1),
        ({**DAILY, "max_late_days": 2}, None, 1),
    ],
)
def test_which_attempt_counts(policy, extension, counts):
    days_and_points = [("04", 5), ("05", 7), ("08", 9), ("09", 4)]
    attempts = [attempt(f"2026-03-{day} 10:00", points) for day, points in days_and_points]
    assert apply_policy(Policy(**policy), attempts, Fraction(10), extension)[0] == counts


def read_policy(tmp_path, lines):
    path = tmp_path / "assignment.toml"
    path.write_text(f'title = "T"\n[policy]\n{lines}\n')
    return read_config(path).policy


@pytest.mark.parametrize(
    "due",
    [
        "2026-03-15",
        "2026-03-15 23:59:00",
        "2026-03-16T04:59:00Z",
        '"2026-03-15 23:59"',
        '"March 15, 2026 11:59 PM"',
        '"15.03.2026"',
        '"3/15/2026 23:59"',
    ],
)
def test_spellings_of_one_deadline(tmp_path, due):
    policy = read_policy(tmp_path, f'due = {due}\ntime_zone = "America/Chicago"')
    assert policy.deadline.isoformat() == "2026-03-15T23:59:00-05:00"


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ("due = 2026-03-05", "needs a time zone"),
        ('due = "3/5/2026"\ntime_zone = "UTC"', "day or the month first"),
        ('due = 23:59:00\ntime_zone = "UTC"', "must be a date"),
        ('time_zone = "Chicago"', "America/Chicago"),
        ("late_percent_per_day = 110", "late_percent_per_day"),
        ("grace_minute = 5", "policy.grace_minutes"),
        ('count = "first"', "`count` must be 'last' or 'best'"),
    ],
)
def test_a_bad_policy_is_explained(tmp_path, lines, complaint):
    with pytest.raises(AssignmentError, match=complaint):
        read_policy(tmp_path, lines)
