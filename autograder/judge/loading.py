"""Gets a submission loaded: after a statement overruns or crashes, it starts again without that statement."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from autograder.judge.link import GARBLED, Link, Stop
from autograder.judge.submission import Unreadable
from autograder.limits import Limits
from autograder.results import LoadProblem, Place
from autograder.sandbox.process import Process
from autograder.text import printable
from autograder.wire import messages, requests
from autograder.wire.decode import decode
from autograder.wire.frames import Garbled
from autograder.wire.messages import Depth, Found, Load

_MOST_PROBLEMS = 50
_MOST_RESTARTS = 8  # at each depth
_TIMES_LOAD_SECONDS = 3  # all the statements together get this, and `wall_seconds`, at each depth

Findings = dict[str, tuple[Found, str, Any]]


class BrokenScript(Unreadable):
    def __init__(self, problem: LoadProblem) -> None:
        super().__init__(
            f"{problem.place}: {problem.message}. Python cannot read the file, so none of it ran."
        )
        self.problem = problem


@dataclass
class Loaded:
    link: Link
    load: Load  # less whatever had to be left out
    found: Findings = field(default_factory=dict)
    problems: list[LoadProblem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def clean(text: str) -> str:
    """The runner's text, fit to be stored."""
    return printable(text[:2000])


def to_place(place: Any) -> Place | None:
    match place:
        case (str(file), int(line), int() | None as cell, str(source)) if (
            max(abs(line), abs(cell or 0)) < 2**31
        ):
            return Place(clean(file), line, cell, clean(source))
    return None


def load_submission(start: Callable[[], Process], load: Load, limits: Limits) -> Loaded:
    """Raises `Unreadable`."""
    left_out: list[LoadProblem] = []
    for depth in list(Depth)[load.depth :]:
        load = load._replace(depth=depth)
        seconds_left = _TIMES_LOAD_SECONDS * limits.load_seconds + limits.wall_seconds
        for _ in range(_MOST_RESTARTS):
            loading = _Loading(Link(start(), limits), load)
            loading.loaded.link.seconds_left = seconds_left
            try:
                loaded = loading.follow()
            except Stop as stop:
                seconds_left -= loading.loaded.link.settle()
                if loading.key is None or loading.key in load.skip or seconds_left <= 0:
                    break
                load = load._replace(skip=load.skip | {loading.key})
                left_out.append(
                    LoadProblem(f"{stop.failure.summary} This statement was left out.", loading.place)
                )
            except BaseException:
                loading.loaded.link.close()
                raise
            else:
                if depth is not Depth.ALL:
                    text = (
                        "Your top-level code passed the limits, so only the definitions and imports were run."
                    )
                    left_out.append(LoadProblem(text))
                loaded.problems[:0] = left_out
                return loaded
    raise Unreadable("The code could not be loaded within the limits, even with only its definitions.")


class _Loading:
    def __init__(self, link: Link, load: Load) -> None:
        self.loaded = Loaded(link, load)
        self.key: str | None = None
        self.place: Place | None = None

    def follow(self) -> Loaded:
        link = self.loaded.link
        link.send(requests.dumps((messages.LOAD, self.loaded.load), repr))
        try:
            while self._take(decode(link.receive(), repr)):
                pass
        except (Garbled, ValueError):
            raise link.stop(GARBLED) from None
        link.expect_silence()
        self.key = None  # a limit found passed from here on is no one statement's doing
        link.settle()
        return self.loaded

    def _take(self, message: Any) -> bool:
        match message:
            case (messages.STATEMENT, str(key), place):
                self.key, self.place = key, to_place(place)
                self.loaded.link.begin("load_seconds")
            case (messages.PROBLEM, str(text), place):
                if len(self.loaded.problems) < _MOST_PROBLEMS:
                    self.loaded.problems.append(LoadProblem(clean(text), to_place(place)))
            case (messages.UNREADABLE, str(text), place):
                raise BrokenScript(LoadProblem(clean(text), to_place(place)))
            case (messages.LOADED, found, notes):
                self.loaded.found = msgspec.convert(found, Findings)
                self.loaded.notes = [
                    clean(note) for note in msgspec.convert(notes, list[str])[:_MOST_PROBLEMS]
                ]
                return False
            case _:
                raise Garbled
        return True
