"""A student's own due date and limit of attempts, from all that may give them. Pure."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from msgspec import Struct

from autograder.gradebook.attempts import Calendar
from autograder.gradebook.facts import LMS, TERM, Entry, Terms, TermsGiven
from autograder.gradebook.lateness import Extension, deadline_for
from autograder.gradebook.people import Person
from autograder.gradebook.records import Scope, instant


class OwnTerms(Struct, frozen=True):
    extension: Extension = Extension()
    granted_until: datetime | None = None  # their due date before slip days, if it is later than the class's
    excused: bool = False
    notes: tuple[str, ...] = ()


def latest_terms(about: Iterable[Entry]) -> dict[tuple[str, Scope], Terms]:
    """By origin and scope."""
    return {(f.origin, f.scope): f.terms for entry in about if isinstance(f := entry.fact, TermsGiven)}


def own_terms(person: Person, about: Iterable[Entry], calendar: Calendar, extra_days: float = 0) -> OwnTerms:
    """Staff's extension goes before the LMS's, unless the LMS's is later. Slip days add to either."""
    given = latest_terms(about)
    if not (given or person.rows or extra_days):
        return OwnTerms()
    policy = calendar.policy
    slip = given.pop((TERM, Scope.OWN), Terms())
    lms = given.pop((LMS, Scope.OWN), Terms())
    # Field by field, so that a member's own limit of attempts leaves their group's due date in place.
    staff = [terms for _, terms in sorted(given.items(), key=lambda item: -item[0][1])]
    dated = next((terms for terms in staff if terms.due or terms.days is not None), Terms())
    attempts = next((terms.attempts for terms in [*staff, lms] if terms.attempts), None)

    extension = Extension(dated.due, dated.days or 0, attempts)
    dues = [due for row in person.rows if (due := row.own_due(policy.deadline, calendar.zone))]
    dues += [policy.local(lms.due)] if lms.due else []
    if dues:
        from_staff = deadline_for(policy, extension) if dated.due or dated.days else None
        extension = Extension(max(filter(None, [*dues, from_staff]), key=instant), 0, attempts)
    due = deadline_for(policy, extension)
    is_later = due and not (policy.deadline and due <= policy.deadline + timedelta(minutes=1))
    # With Canvas's API each attempt gets its grade as it comes, and a push looks for newer work itself.
    is_later = is_later and not (lms.due and due == policy.local(lms.due))
    return OwnTerms(
        Extension(extension.due, extension.days + (slip.days or 0) + extra_days, attempts),
        due if is_later else None,
        any(terms.excused for terms in [*staff, lms]),
        tuple(terms.note for terms in [*staff, lms, slip] if terms.note),
    )
