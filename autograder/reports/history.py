"""The facts of the ledger, in words."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import groupby

from autograder.gradebook import facts
from autograder.gradebook.facts import Entry, Fact
from autograder.reports.wording import count, moment, points


def history_lines(entries: Iterable[Entry], undone: set[int]) -> Iterator[str]:
    """A line for each action, which begins with its number."""
    for action, together in groupby(entries, key=lambda entry: entry.action):
        first, *others = together
        if isinstance(first.fact, facts.ReceivedAgain):
            continue
        more = f", and {len(others)} more" if others else ""
        state = " (undone)" if action in undone else ""
        when = moment(first.time.astimezone())
        yield f"{action:>4}  {when}  {first.author}: {describe(first)}{more}{state}"


def describe(entry: Entry) -> str:
    fact = entry.fact
    if isinstance(fact, facts.StudentFact):
        return f"{fact.student or 'everyone'}: {_of_student(fact)}"
    match fact:
        case facts.Received():
            works = count(sum(bool(listed.attempts) for listed in fact.students), "submission")
            return (
                f"download {fact.name} ({fact.format}, {works})" + ", in place of all others" * fact.replaces
            )
        case facts.ReceivedAgain():
            return f"download {fact.action} given again"
        case facts.Withdrawn():
            return f"download {fact.name} withdrawn"
        case facts.WorkGiven():
            return f"{', '.join(source for source, _ in fact.works)} given to {fact.student}"
        case facts.Undo():
            return f"number {fact.action} undone"
        case facts.AssignmentGraded():
            return f"graded by new tests or settings, out of {points(fact.run.possible)}"
        case facts.Reveal():
            return f"hidden tests {'revealed' if fact.shown else 'concealed'}"
        case facts.RubricEdit():
            return f"rubric of {fact.question} edited"
        case facts.WorksheetZone():
            return f"worksheets are in the time zone {fact.name}"
    return type(fact).__name__


def signed(change: Fraction) -> str:
    return f"+{points(change)}" if change > 0 else points(change)


def _of_student(fact: Fact) -> str:
    match fact:
        case facts.MarkGiven():
            parts = [
                f"set to {points(fact.points)}" if fact.points is not None else "",
                signed(fact.change) if fact.change else "",
                count(len(fact.items), "rubric item") if fact.items is not None else "",
                f'"{fact.comment}"' if fact.comment else "",
            ]
            return f"{fact.question or 'total'} {', '.join(filter(None, parts)) or 'mark removed'}"
        case facts.PointsAdded():
            return f"{fact.question or 'total'} {signed(fact.change)}" + f', "{fact.comment}"' * bool(
                fact.comment
            )
        case facts.MarkConfirmed():
            return f"the mark for {fact.question or 'the total'} kept"
        case facts.TermsGiven(terms=terms):
            parts = [
                f"due {moment(terms.due)}" if terms.due else "",
                f"{terms.days:g} more days" if terms.days else "",
                count(terms.attempts, "attempt") if terms.attempts else "",
                "excused" * terms.excused,
            ]
            return ", ".join(filter(None, parts)) or "no extension"
        case facts.AttemptChosen():
            return f"{fact.source} counts"
        case facts.HandedIn():
            return f"handed in at {moment(fact.time)}"
        case facts.Settled():
            return "flags settled"
        case facts.RegradeRequested():
            return f'regrade request for {fact.question or "the total"}, "{fact.text}"'
    return type(fact).__name__
