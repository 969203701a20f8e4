"""Who may use the desk. Each marker has a secret link, of which only a digest is stored."""

import secrets
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.errors import InputError
from autograder.files import write_whole

_LONGEST_NAME = 60
_KEPT_LINKS = 5  # of the first marker's, so that a restart does not sign their browser out


class Marker(Struct, frozen=True):
    name: str
    digests: tuple[str, ...]
    is_first: bool = False  # may make and revoke the others' links


class Markers:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self.all = msgspec.json.decode(path.read_bytes(), type=list[Marker]) if path.exists() else []
        except msgspec.DecodeError:
            raise InputError(f"{path} is damaged. Delete it, and make new links. No mark is lost.") from None

    def find(self, token: str) -> Marker | None:
        return next((marker for marker in self.all if _digest(token) in marker.digests), None)

    def first_link(self, name: str) -> str:
        """A new token for whoever started the server."""
        token = secrets.token_urlsafe(24)
        first = next((marker for marker in self.all if marker.is_first), Marker(name, (), is_first=True))
        digests = (*first.digests, _digest(token))[-_KEPT_LINKS:]
        self._save([replace(first, digests=digests), *(one for one in self.all if not one.is_first)])
        return token

    def add(self, name: str) -> str:
        token = secrets.token_urlsafe(24)
        self._save([*self.all, Marker(self._free(name), (_digest(token),))])
        return token

    def rename_first(self, name: str) -> None:
        if name != self.all[0].name:
            self._save([replace(self.all[0], name=self._free(name)), *self.all[1:]])

    def revoke(self, name: str) -> None:
        self._save([marker for marker in self.all if marker.is_first or marker.name != name])

    def _free(self, name: str) -> str:
        name = " ".join(name.split())
        if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable():
            raise InputError(f"Give a name of at most {_LONGEST_NAME} letters. Marks are signed with it.")
        if name.casefold() in (marker.name.casefold() for marker in self.all):
            raise InputError(f"{name} has a link already. Revoke it first, or choose another name.")
        return name

    def _save(self, markers: list[Marker]) -> None:
        write_whole(self._path, msgspec.json.encode(markers))
        self.all = markers


def _digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()
