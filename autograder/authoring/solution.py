"""The reference's source code, with the statements that answer each question."""

import ast
from collections.abc import Collection

from autograder.course import Assignment
from autograder.course.outline import QuestionOutline
from autograder.course.questions import answer_statements, private_helpers
from autograder.course.reference_code import TopStatement
from autograder.course.syntax import Definition, leading_string


class Solution:
    def __init__(self, assignment: Assignment, questions: Collection[str]) -> None:
        self.assignment, self.code = assignment, assignment.code
        self.outline = assignment.outline(questions)
        self.questions = [question for question in self.outline.questions if question.id in questions]
        self.answers = {question.id: answer_statements(self.code, question) for question in self.questions}
        self.all_answers = [statement for each in self.answers.values() for statement in each]
        self.private_helpers = private_helpers(self.code, self.all_answers)

    def is_secret(self, statement: TopStatement) -> bool:
        """Whether all of a statement is solution although it has no mark, as in a script without any."""
        if statement.part.cell or statement.is_marked or statement.is_given:
            return False
        has_marks = self.code.has_marks(statement.part.module)
        return not has_marks or statement in self.all_answers or statement in self.private_helpers

    def definition(self, name: str, question: QuestionOutline) -> TopStatement | None:
        """The statement that has last bound a name when the question is checked."""
        checks = self.code.checks.get(question.id)
        return self.code.definition(name, checks[-1].position if checks else None)

    def definitions(self, question: QuestionOutline) -> dict[str, TopStatement]:
        return {name: found for name in question.names if (found := self.definition(name, question))}

    def prompt(self, statement: TopStatement) -> ast.Expr | None:
        """The string that states a question in a script: a docstring, or the one that follows a variable."""
        if isinstance(statement.node, Definition):
            return leading_string(statement.node.body)
        body = statement.part.tree.body
        return leading_string(body[body.index(statement.node) + 1 :])

    def key(self, question: QuestionOutline) -> ast.expr | None:
        """The value, if the question's whole answer is one variable that is written out, as in a quiz."""
        match [statement.node for statement in self.answers[question.id]], question.variables:
            case [ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value)], [_] if is_literal(
                value
            ):
                return value
        return None


def is_literal(value: ast.expr) -> bool:
    """Constants, and arithmetic on them."""
    return not any(isinstance(node, ast.Name) for node in ast.walk(value))
