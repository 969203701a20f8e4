"""Works out an assignment's outline from its reference and the names that its tests read."""

import ast
from collections.abc import Callable, Collection, Iterator, Mapping

from autograder.course.outline import GivenFunction, Outline, QuestionOutline
from autograder.course.reference_code import MAIN, Part, ReferenceCode, TopStatement, join_name
from autograder.course.syntax import Definition, Function, line_range, only_shows
from autograder.course.tested_names import ANY_QUESTION


def find_outline(code: ReferenceCode, read: Mapping[str, set[str]], tested: Collection[str]) -> Outline:
    """`read` is what `tested_names` found, and `tested` any questions that it could not see."""
    ids = [question for question in dict.fromkeys([*read, *tested]) if question != ANY_QUESTION]
    found = [question for each in ids if (question := _Finder(code, each, ids, read).outline())]
    questions = tuple(sorted(found, key=lambda question: _position(code, question)))
    answers = [statement for question in questions for statement in answer_statements(code, question)]
    modules = {statement.part.module for statement in answers} | set(filter(code.has_marks, code.files))
    in_order = dict.fromkeys(part.module for part in code.parts if part.module in modules - {MAIN})
    names = {join_name(*code.split(name)) for each in read.values() for name in each}
    functions = tuple(_given_functions(code, sorted(names), answers))
    return Outline(questions, tuple(in_order), functions, tuple(_given_code(code, sorted(names), answers)))


def answer_statements(code: ReferenceCode, question: QuestionOutline) -> list[TopStatement]:
    """The statements that define a question's names, and in a notebook all that is marked in its stretch."""
    checks = code.checks.get(question.id)
    found = {code.definition(name, checks[-1].position if checks else None) for name in question.names}
    found |= {statement for statement in (code.stretch(question.id) if checks else ()) if statement.is_marked}
    return sorted(filter(None, found), key=lambda statement: statement.position)


def private_helpers(code: ReferenceCode, answers: list[TopStatement]) -> list[TopStatement]:
    """In a script with solution marks: what only its unmarked answers use. It is as secret as they are."""
    unmarked = [each for each in answers if not each.part.cell and not each.is_marked]
    used = [each for each in code.needed_by(unmarked) if not each.part.cell and each not in answers]
    helpers = [each for each in used if not each.is_marked and not each.is_given]
    rest = (each for each in code.statements if each not in unmarked and each not in helpers)
    shared = code.needed_by(rest, not_through=unmarked)
    return [each for each in helpers if each not in shared]


def _position(code: ReferenceCode, question: QuestionOutline) -> tuple[int, int]:
    defined = max((statement.position for statement in answer_statements(code, question)), default=0)
    if question.id not in code.checks:
        return defined, defined
    first_name = code.definition(question.names[0]) if question.names else None
    return code.checks[question.id][-1].position, first_name.position if first_name else defined


class _Finder:
    def __init__(
        self, code: ReferenceCode, question: str, ids: list[str], read: Mapping[str, set[str]]
    ) -> None:
        self._code, self._question, self._ids = code, question, ids
        self._checks = code.checks.get(question)
        self._end = self._checks[-1].position if self._checks else None
        # A test whose question is computed may belong to any, unless this one has tests that can be seen.
        dotted = read.get(question) or read.get(ANY_QUESTION, set())
        self._read = {join_name(*code.split(name)) for name in dotted}

    def outline(self) -> QuestionOutline | None:
        code, question = self._code, self._question
        made = self._made_in_stretch() if self._checks else set()
        same_name = {name for name in self._read if name.endswith(f".{question}")}
        is_a_name = join_name(*code.split(question)) == question and self._definition(question)
        names = same_name or ({question} if is_a_name else set())
        others = {name for name in self._read if not self._is_another_question(name)}
        if self._checks:
            names |= others & made
        if not names:
            names = {name for name in others if self._is_written_by_students(name)}
        if not names and not self._checks:
            return None
        defined = {name: found for name in sorted(names) if (found := self._definition(name))}
        ordered = sorted(defined, key=lambda name: defined[name].position)
        variables = [name for name in ordered if self._holds_a_value(defined[name])]
        also_sets = sorted(self._used_later(made - names))
        is_changed = bool(ordered and not variables) and self._is_changed_later(names)
        return QuestionOutline(question, tuple(ordered), tuple(variables), tuple(also_sets), is_changed)

    def _is_changed_later(self, names: set[str]) -> bool:
        if self._end is None:
            return False
        used = names | self._read
        for statement in self._code.needed_by(filter(None, map(self._definition, used))):
            used |= statement.reads if isinstance(statement.node, Definition) else set()
        used = set(filter(self._definition, used))
        later = self._code.statements[self._end + 1 :]
        return any(each.changes & used and not only_shows(each.node) for each in later)

    def _definition(self, name: str) -> TopStatement | None:
        return self._code.definition(name, self._end)

    def _is_another_question(self, name: str) -> bool:
        """A later question may well set the same variable again, and then that is its answer too."""
        if name not in self._ids or name == self._question:
            return False
        theirs = self._code.checks.get(name)
        return not (theirs and self._checks) or theirs[-1] in self._code.stretch(self._question)

    def _is_written_by_students(self, name: str) -> bool:
        """Outside the notebook's stretches, where only the tests tie a name to a question."""
        statement = self._definition(name)
        if statement is None or statement.is_given or (self._checks and statement.part.cell):
            return False
        module = statement.part.module
        return statement.is_marked or not self._code.has_marks(module)

    def _made_in_stretch(self) -> set[str]:
        """What the solution sets, and what the given code after it works out from that."""
        made: set[str] = set()
        for statement in self._code.stretch(self._question):
            if statement.is_marked or (statement.reads & made and not isinstance(statement.node, Definition)):
                made |= statement.changes if statement.is_marked else statement.binds
        return made - self._code.imported_names(MAIN)

    def _used_later(self, names: set[str]) -> Iterator[str]:
        for statement in self._code.statements[(self._end or 0) + 1 :] if names else ():
            yield from names & statement.reads
            names = names - statement.reads - statement.binds

    def _holds_a_value(self, statement: TopStatement) -> bool:
        match statement.node:
            case ast.Assign(value=ast.Lambda()):
                return False
            case ast.Assign(value=ast.Name(id=other)):
                name = join_name(statement.part.module, other)
                original = self._code.definition(name, statement.position - 1)
                return original is None or self._holds_a_value(original)
        return not isinstance(statement.node, Definition)


def _given_functions(
    code: ReferenceCode, names: list[str], answers: list[TopStatement]
) -> Iterator[GivenFunction]:
    """Those that tests call, and those that these call in turn."""
    is_given = _given_test(code, answers)
    called = [each for name in names if (each := code.definition(name)) and is_given(each)]
    for statement in code.needed_by(each for each in called if isinstance(each.node, Function)):
        if isinstance(statement.node, Function) and is_given(statement):
            name = join_name(statement.part.module, statement.node.name)
            uses_answers = any(each in answers or each.is_marked for each in code.needed_by([statement]))
            yield GivenFunction(name, ast.unparse(statement.node), uses_answers)


def _given_code(
    code: ReferenceCode, names: list[str], answers: list[TopStatement]
) -> Iterator[tuple[str, str]]:
    """Not what no answer needs: a given cell may well fit the library's model, for comparison."""
    is_given = _given_test(code, answers)
    needed = code.needed_by([*answers, *filter(None, map(code.definition, names))])
    for statement in sorted(needed, key=lambda statement: statement.position):
        if is_given(statement):
            yield "", ast.unparse(statement.node)
        elif isinstance(node := statement.node, Definition):
            inner = _given_inside(statement.part, node, is_marked=statement.is_marked)
            yield from ((node.name, ast.unparse(each)) for each in inner)


def _given_inside(part: Part, parent: ast.stmt, *, is_marked: bool) -> Iterator[ast.stmt]:
    if part.is_withheld(parent):
        return
    for node in (node for node in ast.iter_child_nodes(parent) if isinstance(node, ast.stmt)):
        if part.is_marked(line_range(node)) or part.is_withheld(node):
            yield from _given_inside(part, node, is_marked=True)
        elif is_marked or (isinstance(node, Function) and part.is_given(node)):
            yield from [node] if any(isinstance(each, ast.Call) for each in ast.walk(node)) else []


def _given_test(code: ReferenceCode, answers: list[TopStatement]) -> Callable[[TopStatement], bool]:
    secret = [*answers, *private_helpers(code, answers)]

    def is_given(statement: TopStatement) -> bool:
        is_unmarked = code.has_marks(statement.part.module) and not statement.is_marked
        is_released = statement not in secret and not statement.part.is_withheld(statement.node)
        return is_released and (statement.is_given or is_unmarked)

    return is_given
