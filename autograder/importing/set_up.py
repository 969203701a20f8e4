"""Finds what a test cell took from the cells above it, apart from the student's answers.

Libraries and the staff's helpers are brought into the test, so that no submission can replace them.
"""

import ast
import builtins
import re
from collections.abc import Mapping, Sequence

from autograder.course.syntax import Definition, Function, Import
from autograder.importing.history import Step, Writer, last_binding

_JUDGES = re.compile(r"assert|isclose|allclose")
_GENERATOR = re.compile(r"\b(RandomState|default_rng|Random)\(")


class SetUp:
    """What some code needs, if it runs after `steps`. `modules` has the source of the course's own."""

    def __init__(self, steps: Sequence[Step], names: set[str], modules: Mapping[str, str]) -> None:
        self.shared: dict[str, str] = {}  # imports and plain functions, for the top of a test file
        self.staying: set[str] = set()  # statements of earlier tests that have to stay in the notebook
        self.imported_in_answers: set[str] = set()
        self._steps, self._modules = steps, modules
        self._repeated: set[int] = set()
        self._students: set[str] = set()
        self._seen: set[tuple[str, int]] = set()
        own = {name for name in sorted(names) if self._need(name, len(steps))}
        # A repeated statement may bind a name that the student's code has taken over since.
        self.rebound = sorted(own & set().union(*(steps[index].binds for index in self._repeated)))

    @property
    def repeated(self) -> list[Step]:
        """Statements of earlier tests, and of locked cells, that the code must run first."""
        return [self._steps[index] for index in sorted(self._repeated)]

    @property
    def student_names(self) -> set[str]:
        return self._students

    def _need(self, name: str, before: int) -> bool:
        """Provides a name as it stood before a step. Says whether it is the student's."""
        index = last_binding(self._steps[:before], name, self._modules)
        if index is None and (name == "display" or hasattr(builtins, name)):
            self.shared |= {name: "from IPython.display import display"} if name == "display" else {}
            return False
        if index is None or not self._provide(name, index, before):
            self._students.add(name)
            return True
        return False

    def _provide(self, name: str, index: int, before: int) -> bool:
        step, later = self._steps[index], range(index + 1, before)
        if line := step.import_line(name, self._modules):
            self.imported_in_answers |= {name} if step.writer is Writer.STUDENT else set()
            # Each `import a.b` binds `a`, and each may be needed.
            others = (each.import_line(name, {}) or "" for each in self._steps[:index] if name in each.binds)
            parts = [each for each in others if re.fullmatch(rf"import {name}\.[\w.]+", each)]
            self.shared[name] = "\n".join(dict.fromkeys([*parts, line]))
            return True
        if self._stands_alone(index, before, set()):
            if self.shared.setdefault(name, step.text) == step.text and (name, index) not in self._seen:
                self._seen.add((name, index))
                for each in sorted(step.reads):
                    self._need(each, before)
            return True
        changers = [n for n in later if self._changes(self._steps[n], name, step)]
        if not self._is_repeatable(step) or any(self._steps[n].writer is not Writer.TEST for n in changers):
            return False
        if step.can_stay and not isinstance(step.node, Definition) and self._is_outdated(index, before):
            self.staying.add(step.text)
            return False
        for repeated in (index, *changers):
            self._repeat(repeated, before)
        return True

    def _repeat(self, index: int, before: int) -> None:
        if index in self._repeated:
            return
        self._repeated.add(index)
        step = self._steps[index]
        for name in sorted(step.reads):
            self._need(name, before if isinstance(step.node, Definition) else index)
        # It gets the same random numbers only after the same seed and draws.
        if "random." in step.text and not _GENERATOR.search(step.text):
            for earlier in range(index):
                other = self._steps[earlier]
                if other.source is step.source and re.search(r"random\.\w+\(", other.text):
                    self._repeat(earlier, before)

    def _is_outdated(self, index: int, before: int) -> bool:
        """Whether the notebook has since changed what a step read, so that it gives another value."""
        steps = self._steps[:before]
        libraries = set().union(*(step.binds for step in steps if isinstance(step.node, Import)))
        read = steps[index].reads - libraries
        return any(step.changes & read for step in steps[index:] if step.writer is not Writer.TEST)

    def _changes(self, step: Step, name: str, binding: Step) -> bool:
        """Each draw changes a random generator."""
        is_drawn = name in step.reads and step.writer is Writer.TEST and _GENERATOR.search(binding.text)
        return name in step.changes or bool(is_drawn)

    def _is_repeatable(self, step: Step) -> bool:
        if step.writer in (Writer.STUDENT, Writer.TEST):
            return step.writer is Writer.TEST
        if isinstance(step.node, Function):
            return bool(_JUDGES.search(step.text)) and "global " not in step.text
        return step.writer is Writer.LOCKED and isinstance(step.node, ast.Assign) and not step.reads

    def _stands_alone(self, index: int, before: int, visiting: set[int]) -> bool:
        """Whether a step is a function of the staff's that uses only libraries and others like it."""
        step = self._steps[index]
        if step.writer is Writer.STUDENT or not isinstance(step.node, Function) or "global " in step.text:
            return False
        if step.node.name.startswith("test"):  # at the top of the file, pytest would run it
            return False
        for name in step.reads:
            found = last_binding(self._steps[:before], name, self._modules)
            if found is None:
                is_at_hand = hasattr(builtins, name)
            else:
                is_at_hand = found in visiting or bool(self._steps[found].import_line(name, self._modules))
                is_at_hand = is_at_hand or self._stands_alone(found, before, visiting | {index})
            if not is_at_hand:
                return False
        return True
