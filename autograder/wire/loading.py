"""The messages about loading a submission.

After the judge's `Load`, the runner sends `Starting` before each statement. At the end it sends a `Problem`
for each that failed, and then `Finished`.
"""

from enum import IntEnum, StrEnum
from typing import Any, NamedTuple

from msgspec import field

from autograder.submission.code import Source
from autograder.wire.messages import Message, WirePlace


class Depth(IntEnum):
    """How much top-level code runs. The judge goes down a step when loading takes too long."""

    ALL = 0
    ASSIGNMENTS = 1  # definitions, imports, and assignments that call none of the student's functions
    DEFINITIONS = 2  # definitions, imports, and assignments that call nothing


class ClassParts(NamedTuple):
    """What the runner needs to build a class that the student's own can inherit from."""

    module: str
    bases: tuple[type, ...]  # those that come from libraries
    methods: dict[
        str, tuple[str, Any]
    ]  # "method", "staticmethod", "classmethod" or "property", and a callback
    constants: dict[str, Any]


class StandIn(NamedTuple):
    """What takes the place of a student's answer: a function of the judge's, or a value."""

    value: Any
    question: str  # a value holds until the work on this question ends, as the next may reuse its name
    parts: ClassParts | None = None  # if it is a class
    parameters: tuple[str, ...] = ()  # if it is a function
    gradients: Any = (
        None  # if it is a function, and PyTorch is in use: a callback for backpropagating through it
    )
    copies_form: bool = False  # it, or what it returns, takes the form of the student's own


def short_name(name: str) -> str:
    """`affine`, for `layers.affine`."""
    return name.rpartition(".")[2]


class Load(Message):
    files: dict[str, bytes]
    entry: str
    cells: list[Source]
    questions: tuple[str, ...]
    variables: tuple[str, ...]  # the names that a value answers
    forbidden: tuple[str, ...]
    skip: frozenset[str] = frozenset()  # keys of statements that overran or crashed
    depth: Depth = Depth.ALL
    names: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by question; dotted in a module
    modules: tuple[str, ...] = ()  # that hold answers
    until: str | None = None  # the key of the moment at which to stop
    stand_ins: dict[str, StandIn] = field(default_factory=dict)  # by name
    doubts_left_alone: int = 0  # of `Finished.doubtful_changes`, the last so many are not overruled
    given: tuple[str, ...] = ()  # the staff's own among `files`
    added: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the student's names, by given file
    also_run: tuple[str, ...] = ()  # files to take answers from where the entry has none, best first
    set_aside: frozenset[str] = frozenset()  # among `files`: other work, in which no answer is looked for
    given_code: tuple[tuple[str, str], ...] = ()  # as in the assignment's `Outline`
    given_names: tuple[str, ...] = ()  # that the starter binds, so none is an answer misspelt
    # Put back what the code has changed in the libraries, and let its tests of paths find files elsewhere.
    is_lenient: bool = False

    def names_of(self, question: str) -> tuple[str, ...]:
        """The names that answer a question: its id, unless `names` says otherwise."""
        return self.names.get(question, (question,))

    def questions_after(self, question: str) -> tuple[str, ...]:
        return self.questions[self.questions.index(question) + 1 :] if question in self.questions else ()

    @property
    def all_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for question in self.questions for name in self.names_of(question)))

    @property
    def all_modules(self) -> tuple[str, ...]:
        homes = (name.rpartition(".")[0] for name in self.all_names if "." in name)
        return tuple(dict.fromkeys([*self.modules, *homes]))


class Starting(Message):
    key: str  # the statement's, the same on every load
    place: WirePlace | None


class Problem(Message):
    text: str
    place: WirePlace | None


class Found(StrEnum):
    """What the student's code holds under a question's name."""

    FUNCTION = "function"  # or class
    VALUE = "value"
    STUB = "stub"
    MISSING = "missing"


class Answer(NamedTuple):
    found: Found
    lookalike: str = ""  # for a missing answer, a name that is spelt nearly the same
    place: WirePlace | None = None
    is_plain: bool = False  # a function, and no other kind of callable


class Moment(NamedTuple):
    """A point in loading at which answers can be judged: right after one statement."""

    key: str
    place: WirePlace


class Rebinding(NamedTuple):
    """A statement that binds, deletes or alters a name."""

    name: str
    place: WirePlace
    before: Moment


class AnswerHistory(NamedTuple):
    """What happened to one question's answer while the code loaded."""

    checked: Moment | None  # its last `check("question")`, unless a variable was answered only later
    defined: Moment | None  # when the last of its names got its answer
    rebound: list[Rebinding]  # its variables, after `checked`
    disturbed: list[Rebinding]  # names that its code uses, after `defined`
    # If a later question sets the same variable and the check is gone: the likeliest moments, in order.
    guessed: tuple[Moment, ...] = ()
    reused: tuple[Rebinding, ...] = ()  # its variables, in what seems later work, before it is judged


class Finished(Message):
    answers: dict[str, Answer]  # by name
    notes: list[str]  # for the student
    histories: dict[str, AnswerHistory] = field(default_factory=dict)  # by question
    flags: list[str] = field(default_factory=list)  # for staff
    doubts: list[str] = field(default_factory=list)  # for staff, if any points were lost
    steps: list[Moment] = field(default_factory=list)  # after each statement of the entry
    has_excuse: bool = False  # `Load.is_lenient` would change something
    doubtful_changes: int = 0  # to one value that stands in, which may be a later question's work
