"""Which assignment in Canvas a folder belongs to, and the token for it."""

import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from autograder.errors import InputError
from autograder.gradebook.store import Store

SITE, TOKEN = "CANVAS_URL", "CANVAS_TOKEN"

_STATE = "canvas address"
_EXAMPLE = "https://canvas.example.edu/courses/12/assignments/34"


class Address(NamedTuple):
    site: str  # the scheme, host and port
    course: str
    assignment: str

    def __str__(self) -> str:
        return f"{self.site}/courses/{self.course}/assignments/{self.assignment}"


def remembered_address(store: Store) -> str:
    return store.state(_STATE, str) or ""


def remember_address(store: Store, address: Address) -> None:
    store.set_state(_STATE, str(address))


def read_address(store: Store, typed: str = "") -> Address:
    """The environment names the site, so that no folder and no marker can send the token to another."""
    known = remembered_address(store)
    found = re.match(r"(https?://[^/]+)/courses/(\d+)/assignments/(\d+)", typed.strip() or known)
    if not found:
        raise InputError(f"Pull first, with --url set to the assignment's address, such as {_EXAMPLE}.")
    address = Address(found[1].lower(), found[2], found[3])
    if known and known != str(address):
        raise InputError(f"This folder holds {known}. Give {address} its own --out.")
    site = urlsplit(os.environ.get(SITE, "").strip().lower())
    if f"{site.scheme}://{site.netloc}" != address.site:
        raise InputError(
            f"The token goes only to the site in {SITE}. If {address.site} is your Canvas, set that."
        )
    if site.scheme != "https" and site.hostname not in ("127.0.0.1", "localhost", "::1"):
        raise InputError(f"{SITE} must start with https://, or the token would travel unencrypted.")
    return address


def read_token() -> str:
    """Takes it out of the environment, so that no process started from here inherits it."""
    token = os.environ.pop(TOKEN, "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise InputError(f"Set {TOKEN} to an access token. Canvas makes one under Account > Settings.")
    return token
