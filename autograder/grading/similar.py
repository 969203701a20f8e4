"""The last step of a run: compares the class's work, and writes similar.csv."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache, lru_cache, partial
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from msgspec import Raw

from autograder.course import load_assignment
from autograder.course.reference_code import code_paths
from autograder.environment import PACKAGE, tree_digest
from autograder.errors import AutograderError, InputError, Unreadable
from autograder.files import write_whole
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import Grade
from autograder.gradebook.store import STORE, Store, open_store
from autograder.intake import Delivery, read_download
from autograder.reports.similar import (
    FAILURE,
    PAIRS,
    SIMILAR,
    SharedPart,
    ShownPair,
    similar_csv,
    stored_pairs,
)
from autograder.results import Result, to_json
from autograder.similarity import traits
from autograder.similarity.traits import Passage, parts_of
from autograder.submission.code import is_code, read_sources
from autograder.text import printable

if TYPE_CHECKING:
    from autograder.similarity.pairs import Match

_EARLIER, _STAMP = "earlier years", "similar stamp"
_SHOWN_CHARACTERS = 3_000
_WHAT = {
    traits.CODE: "The code of `{}`.",
    traits.COMMENT: "A comment.",
    traits.PROSE: "The written answer to `{}`.",
    traits.NAMES: "The variables' names in `{}`.",
    traits.BEHAVIOUR: "The same wrong results in `{}`.",
}

T = TypeVar("T")
Read = Callable[[], tuple[Mapping[str, bytes], Result | None]]


class _StaffParts(NamedTuple):
    given: list[Passage]
    obvious: list[list[Passage]]  # the reference, and its alternatives


class _Work(NamedTuple):
    key: str
    read: Read
    stamp: str = ""  # changes whenever its traits may; empty if that cannot be told
    earlier: bool = False


def compare_work(ledger: Ledger, assignment: Path | None, earlier: Sequence[Path] | None) -> None:
    """With `earlier` None, the folders that were last given are included again."""
    store = ledger.store
    if earlier is not None:
        with store.transaction():
            store.set_state(_EARLIER, [str(folder.resolve()) for folder in earlier])
            store.set_state(_STAMP, None)
    try:
        _update_pairs(ledger, assignment)
    except Exception as error:  # whatever it is, it must not cost the class its grades
        _note_failure(store, error)
    try:
        write_whole(store.path.with_name(SIMILAR), similar_csv(stored_pairs(store)))
    except (AutograderError, OSError) as error:  # as when a spreadsheet has the file open
        _note_failure(store, error)


def read_traits(ledger: Ledger, keys: Iterable[str]) -> None:
    """Do these students' share of `compare_work` now, while the judges are busy."""
    with suppress(Exception):  # `compare_work` will meet it again, and report it
        for work in _works(ledger, map(ledger.grade, keys)):
            _parts(ledger.store, work)


def _note_failure(store: Store, error: Exception) -> None:
    with store.transaction():
        store.set_state(FAILURE, printable(str(error) or type(error).__name__))
        store.set_state(_STAMP, None)


def _update_pairs(ledger: Ledger, assignment: Path | None) -> None:
    store = ledger.store
    folders = [folder for folder in store.state(_EARLIER, list[str]) or [] if Path(folder).exists()]
    version = _version(ledger.run.fingerprint)
    works = _works(ledger, ledger.gradebook().grades)
    stamp = sha256(to_json([[(work.key, work.stamp) for work in works], folders])).hexdigest()
    if store.state(_STAMP, str) != stamp:
        with ExitStack() as stack:
            works += [work for folder in folders for work in _earlier(Path(folder), stack)]
            staff = _kept(store, "staff's traits", version, _StaffParts, partial(_staff_parts, assignment))
            pairs = _compare(store, works, staff)
        with store.transaction(is_cache=True):
            store.set_state(PAIRS, pairs)
            store.set_state(_STAMP, stamp)
            store.set_state(FAILURE, None)


@cache
def _version(fingerprint: str) -> str:
    return fingerprint + tree_digest(PACKAGE / "similarity", ()).hex()


def _works(ledger: Ledger, grades: Iterable[Grade]) -> list[_Work]:
    """A group shares one attempt, so its first member stands for it."""
    firsts = (one for one in grades if one.attempt and ledger.team(one.student.key)[0] == one.student.key)
    return [_work(ledger, grade, _version(ledger.run.fingerprint)) for grade in firsts]


def _work(ledger: Ledger, grade: Grade, version: str) -> _Work:
    assert grade.attempt
    stamp = f"{version} {grade.attempt.digest} {grade.status}"
    return _Work(grade.student.key, partial(_graded, ledger, grade), stamp)


def _kept(store: Store, name: str, stamp: str, kind: type[T], compute: Callable[[], T]) -> T:
    """Traits are kept in the store, so that a run reads only what is new. With no stamp, they are not."""
    if stamp and (kept := store.state(name, tuple[str, Raw])) and kept[0] == stamp:
        return store.decode(bytes(kept[1]), kind)
    value = compute()
    if stamp:
        with store.transaction(is_cache=True):
            store.set_state(name, (stamp, value))
    return value


def _parts(store: Store, work: _Work) -> list[Passage]:
    return _kept(store, f"traits of {work.key}", work.stamp, list[Passage], lambda: parts_of(*work.read()))


def require_earlier(folders: Sequence[Path], out: Path) -> None:
    for folder in folders:
        if not folder.exists() or folder.resolve() == out.resolve():
            raise InputError(
                f"--earlier takes another year's download or output folder, and {folder} is none."
            )


def _compare(store: Store, works: Sequence[_Work], staff: _StaffParts) -> list[ShownPair]:
    from autograder.similarity.pairs import Author, similar_pairs  # late, as it brings NumPy

    authors = [Author(work.key, _parts(store, work), earlier=work.earlier) for work in works]
    reads = {work.key: lru_cache(1)(work.read) for work in works}
    shown = []
    for pair in similar_pairs(authors, *staff):
        both = (reads[pair.first], reads[pair.second]) if pair.stands_out else None
        shared = tuple(dict.fromkeys(_shared(match, both) for match in pair.matches))
        shown.append(ShownPair(pair.first, pair.second, pair.score, pair.stands_out, shared))
    return shown


def _staff_parts(path: Path | None) -> _StaffParts:
    if path is None or not path.is_dir():
        return _StaffParts([], [])

    assignment = load_assignment(path)
    folder = assignment.solution.parent
    reference = {str(file): file.read_bytes() for file in code_paths(folder)}
    alternatives = {str(file): file.read_bytes() for file in sorted(folder.glob("alternatives/**/*.py"))}
    cells = (source for kind, source in assignment.starter_cells() if kind == "code")
    given = parts_of({f"{n}.py": cell.encode() for n, cell in enumerate(cells)} | assignment.given_files())
    answers = parts_of(reference)
    docstrings = [part for part in answers if part.kind == traits.COMMENT]
    return _StaffParts(given + docstrings, [answers, parts_of(alternatives)])


def _graded(ledger: Ledger, grade: Grade) -> tuple[Mapping[str, bytes], Result]:
    result, files = ledger.result(grade), grade.attempt.files if grade.attempt else {}
    wanted = (path for path in files if (is_code(path) or path == result.file) and ".ipynb_check" not in path)
    return {path: ledger.store.file(files[path]) for path in wanted}, result


def _earlier(folder: Path, stack: ExitStack) -> Iterator[_Work]:
    if (folder / STORE).is_file():
        ledger = Ledger(stack.enter_context(open_store(folder)))
        found = {g.student.key: partial(_graded, ledger, g) for g in ledger.gradebook().grades if g.attempt}
        reads: dict[str, Read] = dict(found)
    else:
        students = stack.enter_context(read_download(folder)).students
        reads = {
            one.student.key: partial(_delivered, one.deliveries[-1]) for one in students if one.deliveries
        }
    name = "/".join(folder.parts[-2:])
    return (_Work(printable(f"{key} (earlier: {name})"), read, earlier=True) for key, read in reads.items())


def _delivered(delivery: Delivery) -> tuple[Mapping[str, bytes], None]:
    with suppress(Unreadable):
        return delivery.read().files, None
    return {}, None


def _shared(match: "Match", both: tuple[Read, Read] | None) -> SharedPart:
    what = _WHAT[match.first.kind].format(printable(match.first.title) or "the top level")
    if both is None or match.first.kind in (traits.NAMES, traits.BEHAVIOUR):
        return SharedPart(what, match.others)
    return SharedPart(what, match.others, _text(match.first, both[0]), _text(match.second, both[1]))


def _text(part: Passage, read: Read) -> str:
    files, result = read()
    if part.file:
        source = dict(read_sources(part.file, files[part.file]))[part.cell].replace("\r\n", "\n")
        text = "\n".join(source.split("\n")[part.lines[0] - 1 : part.lines[1]])
    else:
        text = "".join(
            answer.text for answer in (result.manual if result else ()) if answer.question == part.title
        )
    return printable(text[:_SHOWN_CHARACTERS])
