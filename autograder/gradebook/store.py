"""The SQLite file in the output folder: submitted files, facts, and caches of what follows from them.

Several processes may use it at once. Each write is a short transaction, and readers never wait.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec

from autograder.errors import InputError
from autograder.files import cannot_write
from autograder.gradebook.facts import KINDS, Entry, Fact
from autograder.gradebook.migration import OLD_TABLES, read_format_1
from autograder.gradebook.records import Attempt
from autograder.gradebook.summaries import Summary, summarise
from autograder.results import Result, Status, from_json, to_json

T = TypeVar("T")

STORE = "gradebook.sqlite"
FORMAT_VERSION = 2
NOT_GRADED = "This attempt is not graded yet. Run `autograder grade`."
_APPLICATION_ID = 0x4D4C4147
_SMALLEST_PAGE = 512

# Format 1 had the first two as well.
_KEPT_TABLES = {
    "files": "digest TEXT PRIMARY KEY, content BLOB NOT NULL",
    "results": "fingerprint TEXT, digest TEXT, fault INTEGER NOT NULL, json BLOB NOT NULL, "
    "PRIMARY KEY (fingerprint, digest)",
}
_NEW_TABLES = {
    "ledger": "id INTEGER PRIMARY KEY, action INTEGER NOT NULL, author TEXT NOT NULL, time TEXT NOT NULL, "
    "kind TEXT NOT NULL, json BLOB NOT NULL",
    "summaries": "id INTEGER PRIMARY KEY AUTOINCREMENT, fingerprint TEXT, digest TEXT, json BLOB NOT NULL, "
    "UNIQUE (fingerprint, digest)",
    # The rest describe the output folder's files, and no grade depends on them.
    "state": "name TEXT PRIMARY KEY, json BLOB NOT NULL",
    "published": "student TEXT PRIMARY KEY, json BLOB NOT NULL",
    "pages": "student TEXT PRIMARY KEY, stamp TEXT NOT NULL, part BLOB NOT NULL",
}


class Store:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._db, self.path = connection, path

    @contextmanager
    def transaction(self, *, write: bool = True, is_cache: bool = False) -> Iterator[None]:
        """All or nothing, and with no other writer in between. Transactions may be nested.

        One that only writes a cache does not wait for the disk, so a power cut may undo it.
        """
        if self._db.in_transaction:
            yield
            return
        if write:
            self._db.execute(f"PRAGMA synchronous = {'NORMAL' if is_cache else 'FULL'}")
        self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self._db:
            yield

    def add(self, facts: Iterable[Fact], author: str, time: datetime | None = None) -> int:
        """Add facts as one action, and return its number."""
        when = (time or datetime.now(UTC)).isoformat()
        with self.transaction():
            last = self._db.execute("SELECT action FROM ledger ORDER BY id DESC LIMIT 1").fetchone()
            action = last[0] + 1 if last else 1
            rows = ((action, author, when, type(fact).__name__, to_json(fact)) for fact in facts)
            self._db.executemany("INSERT INTO ledger VALUES (NULL, ?, ?, ?, ?, ?)", rows)
        return action

    def entries(self, after: int = 0) -> list[Entry]:
        found = []
        rows = self._db.execute("SELECT * FROM ledger WHERE id > ? ORDER BY id", [after]).fetchall()
        for number, action, author, time, kind, data in rows:
            if kind not in KINDS:  # to pass over it could give a wrong grade
                raise InputError(f"{self.path} holds facts from a newer autograder. Upgrade to open it.")
            fact = self.decode(data, KINDS[kind])
            found.append(Entry(number, action, author, datetime.fromisoformat(time), fact))
        return found

    def add_files(self, contents: Mapping[str, bytes]) -> None:
        """`contents` are by their SHA-256."""
        with self.transaction():
            self._db.executemany("INSERT OR IGNORE INTO files VALUES (?, ?)", contents.items())

    def file(self, digest: str) -> bytes:
        row = self._db.execute("SELECT content FROM files WHERE digest = ?", [digest]).fetchone()
        if row is None or sha256(row[0]).hexdigest() != digest:
            raise _damaged(self.path)
        return bytes(row[0])

    def files(self, attempt: Attempt) -> dict[str, bytes]:
        return {path: self.file(digest) for path, digest in attempt.files.items()}

    def add_result(self, fingerprint: str, digest: str, result: Result) -> None:
        row = [fingerprint, digest, result.status is Status.FAULT, to_json(result)]
        with self.transaction(is_cache=True):
            self._db.execute("REPLACE INTO results VALUES (?, ?, ?, ?)", row)
            self.add_summary(fingerprint, digest, summarise(result))

    def add_summary(self, fingerprint: str, digest: str, summary: Summary) -> None:
        row = [fingerprint, digest, to_json(summary)]
        self._db.execute("REPLACE INTO summaries VALUES (NULL, ?, ?, ?)", row)

    def result(self, fingerprint: str, attempt: Attempt | None) -> Result:
        if attempt is None:
            return Result(Status.MISSING, reason="Nothing was handed in.")
        if attempt.unreadable:
            return Result(Status.UNREADABLE, reason=attempt.unreadable)
        query = "SELECT json FROM results WHERE fingerprint = ? AND digest = ?"
        row = self._db.execute(query, [fingerprint, attempt.digest]).fetchone()
        return self.decode(row[0], Result) if row else Result(Status.FAULT, reason=NOT_GRADED)

    def summaries(self, fingerprint: str, after: int) -> tuple[int, dict[str, Summary]]:
        """Those added after a position, by digest, and the new position."""
        query = "SELECT id, digest, json FROM summaries WHERE id > ? AND +fingerprint = ? ORDER BY id"
        rows = self._db.execute(query, [after, fingerprint]).fetchall()
        found = {digest: self.decode(data, Summary) for _, digest, data in rows}
        return rows[-1][0] if rows else after, found

    def drop_other_results(self, fingerprint: str) -> None:
        with self.transaction():
            for table in ("results", "summaries"):
                self._db.execute(f"DELETE FROM {table} WHERE fingerprint != ?", [fingerprint])

    def state(self, name: str, kind: type[T]) -> T | None:
        row = self._db.execute("SELECT json FROM state WHERE name = ?", [name]).fetchone()
        return self.decode(row[0], kind) if row and row[0] != b"null" else None

    def set_state(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO state VALUES (?, ?)", [name, to_json(value)])

    def published(self) -> dict[str, bytes]:
        """Each student's grade, in JSON, as the output folder's files show it."""
        return dict(self._db.execute("SELECT student, json FROM published ORDER BY student"))

    def set_published(self, changed: Mapping[str, bytes], gone: Iterable[str] = ()) -> None:
        with self.transaction():
            self._db.executemany("REPLACE INTO published VALUES (?, ?)", changed.items())
            for key in gone:
                self._db.execute("DELETE FROM published WHERE student = ?", [key])
                self._db.execute("DELETE FROM pages WHERE student = ?", [key])

    def page_stamps(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT student, stamp FROM pages"))

    def report_part(self, key: str) -> bytes:
        return bytes(self._db.execute("SELECT part FROM pages WHERE student = ?", [key]).fetchone()[0])

    def set_page(self, key: str, stamp: str, part: bytes) -> None:
        """`stamp` tells whether the student's feedback page and their `part` of the report are current."""
        with self.transaction(is_cache=True):
            self._db.execute("REPLACE INTO pages VALUES (?, ?, ?)", [key, stamp, part])

    def decode(self, data: bytes, kind: type[T]) -> T:
        try:
            return from_json(data, kind)
        except (msgspec.DecodeError, UnicodeDecodeError, TypeError):
            raise _damaged(self.path) from None


@contextmanager
def open_store(out: Path, *, write: bool = False, create: bool = False) -> Iterator[Store]:
    """A reader changes nothing, even in a store of format 1. A writer brings that to the present format."""
    path = out / STORE
    if not create and not (path.is_file() and path.stat().st_size):
        raise InputError(f"{out} holds no grades. Give the folder that `autograder grade --out` wrote.")
    write = write or create
    has_log = path.with_name(f"{STORE}-wal").exists()
    # SQLite reads the lost end of a page as zeros. With a log, a checkpoint may be writing that page now.
    if path.is_file() and not has_log and path.stat().st_size % _SMALLEST_PAGE:
        raise _damaged(path)
    # Readers share an index of the log, which cannot be made in a folder that is read-only.
    options = "" if write or has_log or os.access(out, os.W_OK) else "?immutable=1"
    address = path.absolute().as_uri() + options
    with (
        _explained(out),
        closing(sqlite3.connect(address, timeout=60, isolation_level=None, uri=True)) as connection,
    ):
        store = Store(connection, path)
        _bring_up_to_date(store, connection, write=write)
        yield store


@contextmanager
def one_run(out: Path) -> Iterator[None]:
    """Keeps a second process from writing the folder's files meanwhile. Marks and decisions go on."""
    # SQLite's lock works on every system, and ends with the process, however that ends.
    with _explained(out), closing(sqlite3.connect(out / ".lock", timeout=0)) as lock:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
        yield


class FolderInUse(InputError):
    pass


@contextmanager
def _explained(out: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY:
                message = f"Another run is using {out}. Wait for it, or choose another --out."
                raise FolderInUse(message) from None
            case sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_CORRUPT:
                raise _damaged(out / STORE) from None
            case (
                sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY
            ):
                raise cannot_write(out / STORE, str(error)) from None
        raise


def _damaged(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged. Put back a copy of it, or move it away and grade the downloads again. "
        "marks.csv and extensions.csv will still apply; other marks and decisions must be made again."
    )


def _bring_up_to_date(store: Store, db: sqlite3.Connection, *, write: bool) -> None:
    with store.transaction(write=False):
        version = _version(db, store.path)
    if version < FORMAT_VERSION:
        if not write and not version:
            raise InputError(f"No run has finished in {store.path.parent}. Run `autograder grade` again.")
        # One transaction, so that a kill leaves the old store whole. A reader builds temporary tables.
        with store.transaction(write=write):
            _upgrade(store, db, _version(db, store.path), "main" if write else "temp")
    db.execute("PRAGMA journal_mode = WAL" if write else "PRAGMA query_only = ON")


def _version(db: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file."""
    if not db.execute("SELECT 1 FROM sqlite_master").fetchall():
        return 0
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise InputError(f"{path} is not a gradebook. Move it away, or choose another folder.")
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, from a newer autograder. Upgrade to open it.")
    return version


def _upgrade(store: Store, db: sqlite3.Connection, version: int, schema: str) -> None:
    if version == FORMAT_VERSION:  # another process was first
        return
    for name, columns in (_NEW_TABLES if version else _KEPT_TABLES | _NEW_TABLES).items():
        db.execute(f"CREATE TABLE {schema}.{name} ({columns})")
    if version:
        _migrate(store, db)
        for name in OLD_TABLES if schema == "main" else ():
            db.execute(f"DROP TABLE {name}")
    if schema == "main":
        for change in ("UPDATE", "DELETE"):
            db.execute(
                f"CREATE TRIGGER no_{change} BEFORE {change} ON ledger "
                "BEGIN SELECT RAISE(ABORT, 'facts are only ever added'); END"
            )
        db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _migrate(store: Store, db: sqlite3.Connection) -> None:
    try:
        migrated = read_format_1(db)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise _damaged(store.path) from None
    last_written = datetime.fromtimestamp(store.path.stat().st_mtime, UTC)
    for facts in migrated.actions:
        store.add(facts, "format 1", last_written)
    for (fingerprint, digest), summary in migrated.summaries.items():
        store.add_summary(fingerprint, digest, summary)
    for name, value in migrated.state.items():
        store.set_state(name, value)
    store.set_published(migrated.published)
