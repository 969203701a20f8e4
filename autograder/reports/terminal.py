"""One submission's result, in the terminal."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from textwrap import indent

from rich.console import Console
from rich.text import Text

from autograder.reports.wording import common_failure, follow_through, in_short, points
from autograder.results import Failure, Place, QuestionResult, Result
from autograder.text import printable

Line = tuple[str, str]  # text, and its style


def print_result(result: Result, console: Console | None = None, *, whole: bool = True) -> None:
    """Show all of `result` but its total and flags. For a student, pass it through `for_student` first."""
    console = console or Console()
    for text, style in result_lines(result, whole=whole):
        print_line(text, style, console)


def print_line(text: str = "", style: str = "", console: Console | None = None) -> None:
    """Print anyone's text as text. Lines are not wrapped, so that a call can be copied whole."""
    console = console or Console()
    safe = printable(text).encode(console.encoding, "backslashreplace").decode(console.encoding)
    console.print(Text(safe, style), soft_wrap=True)


def result_lines(
    result: Result, final: Mapping[str, Fraction | None] = {}, *, whole: bool = True
) -> Iterator[Line]:
    """Without `whole`, long calls and values are shortened, and a line says how `check` shows them all."""
    if result.reason:
        yield result.reason, "red"
    for note in result.notes:
        yield f"Note: {note}", "yellow"
    for problem in result.load_problems:
        yield f"While loading: {problem.message}", "yellow"
        if problem.place:
            yield _place(problem.place, "  "), ""
    for question in result.questions:
        yield from _question(question, final.get(question.id), whole)


def _question(question: QuestionResult, final: Fraction | None, whole: bool) -> Iterator[Line]:
    passed = all(verdict.passed for verdict in question.verdicts)
    yield "", ""
    score = f"{points(question.earned)} / {points(question.possible)}"
    if final not in (None, question.earned):
        score += f", set by hand to {points(final)}"
    yield f"{question.id}  {score}", "bold green" if passed else "bold red"
    if question.stood_in:
        yield f"  {follow_through(question)}", "yellow"
    for mistake in question.mistakes:
        yield f"  Likely mistake: {mistake.title}", "bold yellow"
        if mistake.hint:
            yield f"    {mistake.hint}", "yellow"
    for clue in question.clues:
        yield f"  Clue: {clue}", "bold yellow"
    if failure := common_failure(question.verdicts):
        yield from _failure(failure, "  ", whole)
        return
    for verdict in question.verdicts:
        test = verdict.test
        title = test.title + " (hidden)" * test.hidden
        if verdict.failure is None:
            yield f"  pass  {title}", "dim"
            continue
        yield f"  FAIL  {title}  [{points(verdict.earned)} / {points(test.points)}]", "red"
        yield from _failure(verdict.failure, " " * 8, whole)
        if hint := question.hint_for(verdict):
            yield f"        What this test checks: {hint}", "yellow"


def _failure(original: Failure, margin: str, whole: bool) -> Iterator[Line]:
    failure = original if whole else in_short(original)
    for text in filter(None, [failure.summary, failure.message]):
        yield indent(text, margin), ""
    if "\n" in failure.call:  # an indented statement could not be pasted
        yield f"{margin}Call:\n{failure.call}", "cyan"
    elif failure.call:
        yield f"{margin}Call:     {failure.call}", "cyan"
    for label, text in [
        ("Expected", failure.expected),
        ("Got", failure.actual),
        ("Printed", failure.printed),
    ]:
        if text:
            yield (
                f"{margin}{label + ':':<10}"
                + text.rstrip("\n").replace("\n", f"\n{margin:<{len(margin) + 10}}"),
                "",
            )
    if failure != original:
        yield f"{margin}Shortened. To see it all: autograder check --full, or check(full=True)", "dim"
    if failure.place:
        yield _place(failure.place, margin), ""


def _place(place: Place, margin: str) -> str:
    return f"{margin}At {place}" + (f":  {place.source.strip()}" if place.source else "")
