"""An assignment's questions and the names that answer them. A release carries this in its settings."""

from msgspec import Struct


class QuestionOutline(Struct, frozen=True, omit_defaults=True):
    id: str
    names: tuple[str, ...] = ()  # what answers it: dotted in a module, and none for a plot
    variables: tuple[str, ...] = ()  # those of `names` that hold a value, not a function or a class
    also_sets: tuple[str, ...] = ()  # what else its solution sets and later code uses; a student need not
    is_changed_later: bool = False  # the master later changes its functions, or what they or its tests read

    @property
    def is_judged_at_check(self) -> bool:
        """A variable or a plot counts as it stood at its `check` cell, and a function as it is at the end."""
        return bool(self.variables) or not self.names or self.is_changed_later


class GivenFunction(Struct, frozen=True):
    """A helper that the starter holds and that tests call. Students may have edited their copy."""

    name: str  # dotted in a module
    source: str
    uses_answers: bool  # if so, it has to run beside the student's code


class Outline(Struct, frozen=True, omit_defaults=True):
    questions: tuple[QuestionOutline, ...] = ()  # those that have tests, in the reference's order
    modules: tuple[str, ...] = ()  # the modules that students fill in, by import name
    given_functions: tuple[GivenFunction, ...] = ()
    # The starter's statements that answers and tests rely on, each with the name of the definition around it.
    # They may use what students may not.
    given_code: tuple[tuple[str, str], ...] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(question.id for question in self.questions)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for question in self.questions for name in question.names))

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for question in self.questions for name in question.variables))

    def question(self, question_id: str) -> QuestionOutline | None:
        return next((question for question in self.questions if question.id == question_id), None)
