"""`assignment.toml`: its schema, and errors that name the line and the nearest right key."""

import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct, field

from autograder.course.outline import Outline
from autograder.course.policy import Policy
from autograder.errors import AssignmentError
from autograder.limits import Limits

T = TypeVar("T")
Points = Annotated[float, Meta(ge=0, le=1_000_000)]
# The claims of `verify` that are about the strength of the tests, and so may be waived.
Waivable = Literal["non_answers", "lookup_table", "quiz_options", "other_types", "mutants"]


class Packages(Struct, frozen=True, forbid_unknown_fields=True):
    """Names as they are imported: `sklearn`, not `scikit-learn`. `forbidden` takes `numpy.polyfit` too."""

    allowed: tuple[str, ...] = ("numpy",)
    forbidden: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in self.allowed + self.forbidden:
            if not all(map(str.isidentifier, name.split(".") if name in self.forbidden else [name])):
                raise ValueError(f"{name!r} is not a package's import name (such as 'sklearn')")
        if both := sorted(set(self.allowed) & set(self.forbidden)):
            raise ValueError(f"{both[0]!r} is both allowed and forbidden")


class Gradescope(Struct, frozen=True, forbid_unknown_fields=True):
    """The first two repeat the assignment's settings on Gradescope, which its autograder is not told."""

    minutes: Annotated[float, Meta(gt=0, le=40)] = 10
    memory_mb: Annotated[int, Meta(ge=512, le=1_000_000)] = 768
    hidden_tests: Literal["after_published", "after_due_date", "visible"] = "after_published"
    reveal: bool = False


class RubricItem(Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    points: Annotated[float, Meta(ge=-1_000_000, le=1_000_000)]  # earned or, if negative, taken off


class ManualQuestion(Struct, frozen=True, forbid_unknown_fields=True):
    """A question that a person marks."""

    points: Points
    prompt: str = ""  # Markdown; a master notebook may state the question in its own cells
    answer: Literal["text", "code", "plot"] = "text"  # the answer cell's kind, unless a master shows it
    rubric: tuple[RubricItem, ...] = ()  # what markers start from; never released


class Released(Struct, frozen=True, forbid_unknown_fields=True):
    """What `release` adds to the students' copy."""

    format: int
    name: str  # the assignment's, whatever the student calls the folder
    hidden_points: dict[str, str]  # exact fractions, for every question
    data: tuple[str, ...] = ()  # the files that grading provides, so that a hand-in need not hold them
    variables: tuple[str, ...] = ()  # the questions that a value answers, not a function or a class
    hidden_only: tuple[str, ...] = ()  # the questions that have no public test
    starters: dict[str, str] = {}  # the SHA-256 of each, to tell which one has been edited
    given: tuple[str, ...] = ()  # the files of `given/`, which grading provides too
    outline: Outline | None = None  # from format 2
    cells: tuple[tuple[str, str], ...] = ()  # the starter notebook's kinds and texts, if any is for marking
    versions: dict[str, str] = {}  # of Python and the packages that it was verified with


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    packages: Packages = Packages()
    limits: Limits = Limits()
    policy: Policy = Policy()
    gradescope: Gradescope = Gradescope()
    hints_need_reveal: bool = False  # for quizzes, where naming the mistake gives the key away
    follow_through: bool = True  # an answer that is right but for an earlier wrong one keeps its points
    by_hand: dict[str, Points | ManualQuestion] = field(default_factory=dict, name="manual")
    waive: dict[Waivable, Annotated[str, Meta(pattern=r"\S")]] = {}  # the reason for each
    accepted_repeats: dict[str, Annotated[str, Meta(pattern=r"\S")]] = {}  # by the key that `verify` prints
    released: Released | None = None

    @property
    def manual_questions(self) -> dict[str, ManualQuestion]:
        return {
            name: each if isinstance(each, ManualQuestion) else ManualQuestion(each)
            for name, each in self.by_hand.items()
        }

    @property
    def manual(self) -> dict[str, float]:
        """The points of each question that is marked by hand."""
        return {name: question.points for name, question in self.manual_questions.items()}


def read_config(path: Path) -> Config:
    return read_toml(path, Config)


def read_toml(path: Path, kind: type[T]) -> T:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return msgspec.convert(tomllib.loads(text), kind, strict=False)
    except msgspec.ValidationError as error:
        raise AssignmentError(_explain(str(error), path, text, kind)) from None
    except UnicodeDecodeError:
        raise AssignmentError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise AssignmentError(f"{path}: {error}") from None


def _explain(problem: str, path: Path, text: str, kind: type) -> str:
    problem, _, where = problem.partition(" - at `$")
    keys = re.findall(r"\.(\w+)", where)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem):
        keys.append(unknown[1])
        known = [key for key in _keys(msgspec.inspect.type_info(kind)) if not key.startswith("released")]
        typed = unknown[1].lower()
        nearest = get_close_matches(typed, [key.rpartition(".")[2] for key in known], n=1, cutoff=0.5)
        problem = "unknown key"
        if unknown[1] in known:
            problem += ". Move it above the first [table]."
        elif nearest:
            problem += f". Did you mean `{next(k for k in known if k.rpartition('.')[2] == nearest[0])}`?"
    if keys == ["waive"]:
        problem = f'each line is `claim = "the reason"`, for one of {", ".join(get_args(Waivable))}'
    if not keys:
        return f"{path}: {problem}"
    return f"{path}:{_line_of(keys, text)}: `{'.'.join(keys)}`: {problem}"


def _keys(kind: Any, prefix: str = "") -> list[str]:
    keys = []
    for member in getattr(kind, "types", [kind]):
        for each in getattr(member, "fields", ()):
            inside = getattr(each.type, "value_type", None) or getattr(each.type, "item_type", each.type)
            keys += [prefix + each.encode_name, *_keys(inside, f"{prefix}{each.encode_name}.")]
    return keys


def _line_of(keys: list[str], text: str) -> int:
    position = 0
    for key in keys:
        pattern = re.compile(rf"^[^#\n]*?(?<![\w-])({re.escape(key)})[\"']?\s*[=\].]", re.MULTILINE)
        if found := pattern.search(text, text.rfind("\n", 0, position) + 1):
            position = found.start(1)
    return text.count("\n", 0, position) + 1
