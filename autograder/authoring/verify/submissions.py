"""Submissions made from the reference, whose right grades are known beforehand."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from autograder.authoring.release.notebook import notebook_bytes
from autograder.authoring.release.starter import Starter
from autograder.authoring.solution import Solution
from autograder.authoring.verify import wrappers
from autograder.course import Variant
from autograder.course.blanks import STARTER, Blanks
from autograder.course.outline import QuestionOutline
from autograder.course.reference_code import MAIN, NOTEBOOK, SCRIPT, Part
from autograder.course.reference_files import reference_files
from autograder.course.starter_cells import master_cells
from autograder.course.syntax import Function
from autograder.course.tested_names import ANY_QUESTION
from autograder.judge.jobs import reference_job
from autograder.workers.grader import Job

FEW_INPUTS = 4  # of each property

_WRAPPERS = "wrappers_of_verify.py"
_NON_ANSWERS = [
    Blanks("pass", "None"),
    Blanks("return 0", "0"),
    Blanks("return []", "[]"),
    Blanks("raise ValueError", "''"),
]
_CHECK = re.compile(r"^(?=(autograder\.)?check\()", re.MULTILINE)


class Submissions:
    def __init__(self, solution: Solution) -> None:
        self._solution, self._assignment, self._code = solution, solution.assignment, solution.code
        self.reference = _quick(reference_job(self._assignment))

    def variant(self, variant: Variant) -> Job:
        return replace(_quick(reference_job(self._assignment, variant)), questions=(variant.question,))

    def changed(self, part: Part, source: str, question: str) -> Job:
        """The reference with one part rewritten, as far as one question needs it."""
        files, entry = reference_files(
            self._code, self._solution.outline, {part: source}, self._last_part([question])
        )
        return replace(self.reference, files=self.reference.files | files, entry=entry, questions=(question,))

    def rewrapped(self, style: str, questions: Sequence[str], variant: Variant | None = None) -> Job:
        """Types seldom depend on the input, so this gets only a few."""
        job = self.variant(variant) if variant else self.reference
        wrapped = [each for each in self._solution.questions if not variant or each.id == variant.question]
        job = self._wrap(job, wrapped, "rewrapped", style, None if variant else self._last_part(questions))
        return replace(job, questions=tuple(questions), most_inputs=FEW_INPUTS)

    def starter(self, blanks: Blanks = STARTER) -> Job:
        starter, name = Starter(self._solution, blanks), self._assignment.name
        files = {path: source.encode() for path, source in starter.modules().items()}
        if self._code.notebook:
            entry = f"{name}.ipynb"
            cells = master_cells(self._code, self._solution.outline, {}, blanks)
            files[entry] = notebook_bytes(cells)
        else:
            entry = f"{name}.py"
            files.setdefault(entry, starter.script().encode())
        return _quick(Job(files | self._assignment.given_files(), entry))

    def non_answers(self) -> Iterator[tuple[str, Job]]:
        for blanks in _NON_ANSWERS:
            questions = [each.id for each in self._solution.questions if self._is_wrong(each, blanks.value)]
            if questions:
                yield blanks.body, replace(self.starter(blanks), questions=tuple(questions))

    def wrong(self) -> Job:
        """Fails every test at once. A failure quotes its input, so this shows what each test was given."""
        ids = tuple(question.id for question in self._solution.questions)
        return replace(self.starter(_NON_ANSWERS[-1]), questions=ids, most_inputs=0)

    def other_options(self) -> Iterator[tuple[str, Job]]:
        """For each quiz question whose key is one option's letter, another letter."""
        for question in self._solution.questions:
            key = getattr(self._solution.key(question), "value", None)
            if isinstance(key, str) and key in tuple("abcdeABCDE"):
                other = {"a": "b", "A": "B"}.get(key, "a" if key.islower() else "A")
                yield question.id, replace(self.starter(Blanks(value=repr(other))), questions=(question.id,))

    def lookup_table(self, public_calls: set[str]) -> Job | None:
        """Has memorised the fixed public cases, and knows nothing else. None if no answer takes inputs."""
        questions = list(filter(self._takes_inputs, self._solution.questions))
        if not questions:
            return None
        ids = tuple(each.id for each in questions)
        job = self._wrap(self.reference, questions, "memorised", public_calls, self._last_part(ids))
        return replace(job, questions=ids)

    def _last_part(self, questions: Sequence[str]) -> Part | None:
        """The cell after which a notebook has nothing that these questions' tests can reach."""
        if not all(question in self._code.checks for question in questions):
            return None
        tested = self._assignment.tested_names
        names = {name for question in (*questions, ANY_QUESTION) for name in tested.get(question, ())}
        used = self._code.needed_by(filter(None, map(self._code.definition, names)))
        checks = [self._code.checks[question][-1] for question in questions]
        return max([*checks, *used], key=lambda statement: statement.position).part

    def _takes_inputs(self, question: QuestionOutline) -> bool:
        nodes = [statement.node for statement in self._solution.definitions(question).values()]
        has_inputs = any(not isinstance(node, Function) or ast.unparse(node.args) for node in nodes)
        return has_inputs and not question.variables

    def _is_wrong(self, question: QuestionOutline, value: str) -> bool:
        """The right answer to a quiz question may well be 0, or no option at all. So may a computed one."""
        if question.names and not question.variables:
            return True
        if (written := self._solution.key(question)) is None:
            return bool(question.names) and value == "None"
        try:
            key, blank = ast.literal_eval(written), ast.literal_eval(value)
        except ValueError:
            return True
        return not (key == blank or (isinstance(key, tuple | set) and list(key) == blank))

    def _wrap(
        self,
        job: Job,
        questions: Sequence[QuestionOutline],
        wrapper: str,
        argument: object,
        last: Part | None,
    ) -> Job:
        """The job, with these questions' answers inside one of the functions of `wrappers`, up to `last`."""
        files, entry = dict(job.files), job.entry or SCRIPT
        files[_WRAPPERS] = Path(wrappers.__file__).read_bytes()
        notebook = json.loads(files[NOTEBOOK]) if entry == NOTEBOOK else None
        if entry == SCRIPT and any(question.variables for question in questions):
            # The reference's functions go on reading its real variables.
            entry, files["answers.py"] = "answers.py", b"from solution import *\n"
        done = set()
        for question in questions:
            for dotted in question.names:
                module, name = self._code.split(dotted)
                is_value = dotted in question.variables
                if (is_value and module != MAIN) or (not is_value and dotted in done):
                    continue
                done.add(dotted)
                call = f"_wrappers.{wrapper}{'_value' * is_value}({name}, {argument!r})"
                lines = f"\nimport wrappers_of_verify as _wrappers\n_real_{name} = {name}\n{name} = {call}\n"
                if module != MAIN or notebook is None:
                    path = (
                        self._code.files[module].relative_to(self._code.folder).as_posix()
                        if module
                        else entry
                    )
                    files[path] += lines.encode()
                elif (checks := self._code.checks.get(question.id)) and checks[-1].part.cell:
                    cell = notebook["cells"][checks[-1].part.cell.number - 1]
                    start = found.start() if (found := _CHECK.search(cell["source"])) else 0
                    undo = f"\n{name} = _real_{name}" * is_value  # later cells need the real one
                    cell["source"] = cell["source"][:start] + lines + cell["source"][start:] + undo
                else:
                    notebook["cells"].append({"cell_type": "code", "source": lines, "metadata": {}})
        if notebook:
            if last and last.cell and len(notebook["cells"]) == len(self._code.parts_of(MAIN)):
                del notebook["cells"][last.cell.number :]
            files[NOTEBOOK] = json.dumps(notebook).encode()
        return replace(job, files=files, entry=entry, staff_files=(_WRAPPERS,), earlier_moments=False)


def _quick(job: Job) -> Job:
    """Follow-through would hide what these submissions are there to show."""
    return replace(job, diagnose=False, shrink=False, follow_through=False)
