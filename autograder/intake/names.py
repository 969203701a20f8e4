"""Compares names and ids as different systems spell them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, Protocol, TypeVar


class Named(Protocol):
    @property
    def key(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def ids(self) -> Sequence[str]: ...


Person = TypeVar("Person", bound=Named)


def plain_id(text: str) -> str:
    """Brightspace puts a # before ids."""
    return unicodedata.normalize("NFC", text).strip().removeprefix("#").casefold()


def unpadded_id(text: str) -> str:
    """An id as it is left by a spreadsheet that took it for a number."""
    return re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", plain_id(text))


def words(name: str) -> list[str]:
    """Without accents, letter case or apostrophes."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", re.sub("['\u2019]", "", bare))


def squashed(text: str) -> str:
    """Equal for "Team Red", "team_red" and "teamred"."""
    return "".join(words(text))


def plain_name(name: str) -> str:
    """Equal for "Okafor, Inès" and "ines okafor"."""
    return " ".join(sorted(words(name)))


def could_be(one: str, other: str) -> bool:
    """False only for names with nothing in common, as people go by other forms of theirs."""
    ones, others = words(one), words(other)
    run_together = len(ones) == 1 and any(len(word.encode()) > 1 and word in ones[0] for word in others)
    return not ones or not others or run_together or not set(ones).isdisjoint(others)


class Directory(Generic[Person]):
    """Finds students by what staff type: a key, an id, a login, an email address or a name."""

    def __init__(self, students: Iterable[Person]) -> None:
        self._spellings: list[Callable[[str], str]] = [str, plain_id, unpadded_id, plain_name]
        self._students: dict[tuple[int, str], dict[str, Person]] = defaultdict(dict)
        for student in students:
            ids = [student.key, *student.ids]
            for rank, texts in enumerate([[student.key], ids, ids, [student.name]]):
                for text in filter(None, map(self._spellings[rank], texts)):
                    self._students[rank, text][student.key] = student

    def find(self, text: str) -> list[Person]:
        """All who fit equally well: none if the text is unknown, and several if it is ambiguous."""
        for rank, spell in enumerate(self._spellings):
            # 17 may be one student's id, and what a spreadsheet left of another's 0017.
            if spell is plain_id and plain_id(text) == unpadded_id(text):
                continue
            if found := self._students.get((rank, spell(text))):
                return list(found.values())
        return []
