"""The SQLite file in the output folder: submitted files, results and final grades."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from autograder.errors import InputError
from autograder.files import cannot_write
from autograder.gradebook.records import Attempt, Grade, Run, StudentRecord
from autograder.results import Result, Status, from_json, to_json

T = TypeVar("T")

STORE = "gradebook.sqlite"
FORMAT_VERSION = 1
_APPLICATION_ID = 0x4D4C4147
_COMMIT_SECONDS = 1.0  # the most grading that a kill can undo

_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, json BLOB NOT NULL);
CREATE TABLE files (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE entries (student TEXT PRIMARY KEY, json BLOB NOT NULL);
CREATE TABLE results (
    fingerprint TEXT, digest TEXT, fault INTEGER NOT NULL, json BLOB NOT NULL,
    PRIMARY KEY (fingerprint, digest)
);
CREATE TABLE grades (student TEXT PRIMARY KEY, json BLOB NOT NULL);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Store:
    """`run` and `grades` change together, when a run finishes, so they always agree with `result`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._committed = time.monotonic()

    def fact(self, name: str, kind: type[T]) -> T | None:
        row = self._db.execute("SELECT json FROM facts WHERE name = ?", [name]).fetchone()
        return from_json(row[0], kind) if row else None

    def set_fact(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO facts VALUES (?, ?)", [name, to_json(value)])

    def add_file(self, content: bytes) -> str:
        digest = sha256(content).hexdigest()
        self._db.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", [digest, content])
        return digest

    def file(self, digest: str) -> bytes:
        return bytes(self._db.execute("SELECT content FROM files WHERE digest = ?", [digest]).fetchone()[0])

    def files(self, upload: Attempt) -> dict[str, bytes]:
        return {path: self.file(digest) for path, digest in upload.files.items()}

    def entries(self) -> list[StudentRecord]:
        rows = self._db.execute("SELECT json FROM entries ORDER BY student")
        return [from_json(data, StudentRecord) for (data,) in rows]

    def set_entries(self, entries: Iterable[StudentRecord]) -> None:
        self._replace_all("entries", {entry.student.key: entry for entry in entries})

    def graded(self, fingerprint: str) -> set[str]:
        """The digests that need no grading. A fault is always tried again."""
        rows = self._db.execute(
            "SELECT digest FROM results WHERE fingerprint = ? AND NOT fault", [fingerprint]
        )
        return {digest for (digest,) in rows}

    def result(self, fingerprint: str, upload: Attempt | None) -> Result:
        if upload is None:
            return Result(Status.MISSING, reason="Nothing was handed in.")
        if upload.unreadable:
            return Result(Status.UNREADABLE, reason=upload.unreadable)
        query = "SELECT json FROM results WHERE fingerprint = ? AND digest = ?"
        return from_json(self._db.execute(query, [fingerprint, upload.digest]).fetchone()[0], Result)

    def add_result(self, fingerprint: str, digest: str, result: Result) -> None:
        row = [fingerprint, digest, result.status is Status.FAULT, to_json(result)]
        self._db.execute("REPLACE INTO results VALUES (?, ?, ?, ?)", row)
        if time.monotonic() - self._committed > _COMMIT_SECONDS:
            self.commit()

    @property
    def run(self) -> Run | None:
        return self.fact("run", Run)

    @property
    def interrupted(self) -> bool:
        return bool(self.fact("running", bool))

    def grades(self) -> tuple[Grade, ...]:
        rows = self._db.execute("SELECT json FROM grades ORDER BY student")
        return tuple(from_json(data, Grade) for (data,) in rows)

    def begin_run(self) -> None:
        self.set_fact("running", True)
        self.commit()

    def finish_run(self, run: Run, grades: Iterable[Grade]) -> None:
        self._replace_all("grades", {grade.student.key: grade for grade in grades})
        self._db.execute("DELETE FROM results WHERE fingerprint != ?", [run.fingerprint])
        self.set_fact("run", run)
        self.set_fact("running", False)
        self.commit()

    def commit(self) -> None:
        self._db.commit()
        self._committed = time.monotonic()

    def _replace_all(self, table: str, records: Mapping[str, object]) -> None:
        self._db.execute(f"DELETE FROM {table}")
        rows = ((key, to_json(record)) for key, record in records.items())
        self._db.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)


@contextmanager
def open_store(out: Path, *, write: bool = False) -> Iterator[Store]:
    """One writer at a time. What it has not committed when it leaves is undone."""
    path = out / STORE
    if not write and not path.is_file():
        raise InputError(f"{out} holds no grades. Give the folder that `autograder grade --out` wrote.")
    try:
        with ExitStack() as stack:
            if write:
                # SQLite's lock works on every system, and ends with the process, however that ends.
                lock = stack.enter_context(closing(sqlite3.connect(out / ".lock", timeout=0)))
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN EXCLUSIVE")
            connection = stack.enter_context(closing(sqlite3.connect(path, timeout=30)))
            if not write:
                connection.execute("BEGIN")  # so that all reads see one state
            _check_format(connection, path, create=write)
            yield Store(connection)
    except sqlite3.Error as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY:
                raise InputError(
                    f"Another run is using {out}. Wait for it, or choose another --out."
                ) from None
            case sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_CORRUPT:
                raise InputError(f"{path} is damaged. Move it away and grade the download again.") from None
            case (
                sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY
            ):
                raise cannot_write(path, str(error)) from None
        raise


def _check_format(connection: sqlite3.Connection, path: Path, *, create: bool) -> None:
    if create and not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        connection.executescript(_SCHEMA)
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise InputError(f"{path} is not a gradebook. Move it away, or choose another folder.")
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, from a newer autograder. Upgrade to open it.")
