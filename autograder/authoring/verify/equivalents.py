"""`equivalent.toml`: mutants that are right answers too, each with the author's reason."""

import tomllib
from pathlib import Path

import msgspec
import tomli_w
from msgspec import Struct

from autograder.authoring.verify.mutants import Change
from autograder.errors import AssignmentError

EQUIVALENTS = "equivalent.toml"


class _Marking(Struct, forbid_unknown_fields=True):
    where: str
    before: str
    after: str
    reason: str = ""
    occurrence: int = 1


class _File(Struct, forbid_unknown_fields=True):
    mutant: list[_Marking] = []


def read_equivalents(path: Path) -> dict[Change, int]:
    """Each marked change, with the line that marks it."""
    if not path.exists():
        return {}
    try:
        text = path.read_text(encoding="utf-8-sig")
        markings = msgspec.convert(tomllib.loads(text), _File).mutant
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise AssignmentError(f"{path}: {error}") from None
    headers = (number for number, line in enumerate(text.split("\n"), 1) if line.lstrip().startswith("[["))
    changes = {}
    for marking in markings:
        line = next(headers, 1)
        if not marking.reason.strip():
            raise AssignmentError(f"{path}:{line}: give a `reason` why this mutant is a right answer too.")
        changes[Change(marking.where, marking.before.strip(), marking.after.strip(), marking.occurrence)] = (
            line
        )
    return changes


def marking(change: Change) -> str:
    """An entry to paste into the file, all but its reason."""
    fields = change._asdict()
    if change.occurrence == 1:
        del fields["occurrence"]
    return "[[mutant]]\n" + tomli_w.dumps({**fields, "reason": ""})
