"""One run of `autograder grade`: from a download, through the store and a grader, to the output folder."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.environment import grader_fingerprint
from autograder.errors import InputError
from autograder.files import cannot_write
from autograder.gradebook.facts import AssignmentGraded, Reveal
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import instant
from autograder.gradebook.sheets.applying import apply_extensions, read_sheets
from autograder.gradebook.store import STORE, Store, one_run, open_store
from autograder.grading.author import current_author
from autograder.grading.gradable import Gradable
from autograder.grading.steps import Progress, collect, evaluate, score

if TYPE_CHECKING:
    from autograder.reports.folder import RunSummary


def grade_class(
    gradable: Gradable,
    submissions: Path | None,
    out: Path,
    *,
    roster: Path | None = None,
    whole_class: bool = False,
    reveal: bool | None = None,
    encoding: str = "",
    lms: str = "",
    progress: Progress = lambda done, total: None,
    confirm: Callable[[str], bool] = lambda question: False,
    earlier: Sequence[Path] | None = None,
) -> "RunSummary":
    """Without `submissions`, regrade what the store holds. With `reveal` None, the last choice stands."""
    _prepare(out, submissions)
    fingerprint = f"{gradable.fingerprint} {grader_fingerprint()} {gradable.sandboxed}"
    author = current_author()
    with _rare_collections(), one_run(out), open_store(out, create=True) as store, ExitStack() as stack:
        _begin(store, gradable, out, encoding)
        ledger = Ledger(store)
        grader = cache(lambda: stack.enter_context(gradable.open_grader()))
        last = ledger.recorded_run
        known = last.questions if last and last.fingerprint == fingerprint else None
        if known is None:
            grader()  # its workers start in the background, so all that is slow comes after, imports too
        from autograder.grading.similar import compare_work, read_traits, require_earlier
        from autograder.reports.folder import OutputFolder, start_marks

        require_earlier(earlier or (), out)
        if submissions:
            collect(ledger, submissions, author, roster=roster, lms=lms, replaces=whole_class)
        if not ledger.people.by_key:
            raise InputError(f"{out} holds no submissions to regrade. Give SUBMISSIONS too.")
        run = gradable.describe(fingerprint, grader().questions if known is None else known)
        ledger.try_out(run)
        start_marks(out, run, ledger.people.by_key)
        sheets = read_sheets(ledger, out)
        apply_extensions(ledger, sheets)
        if reveal is not None and reveal != ledger.run.reveal:
            _set_reveal(ledger, reveal, author, confirm)

        folder, graded = OutputFolder(out, ledger), 0
        for keys in evaluate(ledger, grader, progress):
            graded += 1
            folder.write_pages(keys)  # while the judges are busy with the next
            read_traits(ledger, keys)
        if run != last:
            store.add([AssignmentGraded(run)], author)
        book = score(ledger, sheets)
        compare_work(ledger, gradable.path, earlier)
        summary = folder.finish(book, sheets, graded)
        with store.transaction():
            store.drop_other_results(fingerprint)
            store.set_state("source", gradable.source(out))
            store.set_state("running", False)
    return summary


def publish(out: Path) -> "RunSummary":
    """Bring the output folder in line with the store and the tables. Runs no student's code."""
    from autograder.reports.folder import OutputFolder

    with _rare_collections(), one_run(out), open_store(out, write=True) as store:
        ledger = Ledger(store)
        sheets = read_sheets(ledger, out)
        return OutputFolder(out, ledger).finish(score(ledger, sheets), sheets)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """A large class is many small records that all stay alive, which the collector would keep searching."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _prepare(out: Path, submissions: Path | None) -> None:
    if submissions is None and not (out / STORE).is_file():
        raise InputError(f"{out} holds no submissions to regrade. Give SUBMISSIONS too.")
    if submissions and not submissions.exists():
        raise InputError(f"{submissions} does not exist.")
    if submissions and submissions.resolve() == out.resolve():
        raise InputError("The output needs a folder of its own: --out names the submissions themselves.")
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. --out takes a folder.")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(out, error.strerror or str(error)) from None


def _begin(store: Store, gradable: Gradable, out: Path, encoding: str) -> None:
    """Keep two assignments out of one folder, while letting either the name or the title change."""
    name, title = store.state("assignment", tuple[str, str]) or (gradable.name, gradable.title)
    if name != gradable.name and title != gradable.title and store.entries():
        raise InputError(f"{out} holds the grades of {name} ({title}). Give {gradable.name} its own --out.")
    with store.transaction():
        store.set_state("assignment", [gradable.name, gradable.title])
        store.set_state("running", True)  # so that `export` refuses if this run fails or is killed
        if encoding:
            store.set_state("encoding", encoding)


def _set_reveal(ledger: Ledger, reveal: bool, author: str, confirm: Callable[[str], bool]) -> None:
    now = instant(datetime.now(UTC))
    policy = ledger.run.policy
    usual = instant(policy.deadline) if policy and policy.deadline else now
    working = [g.student.key for g in ledger.gradebook().grades if g.due and instant(g.due) > max(now, usual)]
    if reveal and working:
        who = ", ".join(working[:5]) + (f" and {len(working) - 5} more" if len(working) > 5 else "")
        risk = f"An extension still runs for {who}, and --reveal shows classmates the hidden tests' inputs."
        if not confirm(f"{risk} Reveal them now?"):
            raise InputError(f"{risk} Run again without --reveal, or add --yes to reveal them now.")
    ledger.store.add([Reveal(reveal)], author)
    ledger.refresh()
