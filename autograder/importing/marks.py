"""Respells each cell's solution marks as ours, so that students get what the other tool gave them."""

import ast
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from autograder.course.blanks import STARTER
from autograder.course.reference_code import MAIN, Part
from autograder.course.solution_marks import SolutionMark, find_marks
from autograder.course.syntax import line_range
from autograder.errors import AssignmentError, InputError
from autograder.importing.edits import parse_cell
from autograder.importing.original import MasterCell, Original, OriginalQuestion
from autograder.submission.notebook import Cell

_EDGE = re.compile(r"(\s*)(.*?)(?:#+|={2,}|<!--) *(BEGIN|END)[ _]*SOLUTIONS?( +NO +PROMPT)?\b.*", re.I)
_BARE_EDGE = re.compile(r"(\s*)(\W*)(BEGIN|END) SOLUTION( NO PROMPT)?\W*")
_TRAILING = re.compile(r"(\s*[^\s#].*?)\s*#+ *SOLUTION( +NO +PROMPT)?\b.*")
_KEPT = re.compile(r"(BEGIN|END) (PROMPT|MARK SCHEME)\W*$|(# *|<!-- )IGNORE( -->)?\s*$")
_IGNORED_BLOCK = re.compile(r"^[ \t]*# *BEGIN IGNORE.*?# *END IGNORE[ \t]*$", re.MULTILINE | re.DOTALL)


def respell_marks(path: Path, original: Original) -> None:
    for cell in original.cells:
        try:
            _respell(cell, original)
        except AssignmentError as error:
            raise InputError(f"{path}, {error}") from None
    answers: list[MasterCell] = []
    for item in original.items:
        if isinstance(item, MasterCell):
            answers += [item] if item.is_answer else []
            continue
        _mark_unmarked(item, answers, original)
        answers = []


def marks_of(cell: MasterCell) -> list[SolutionMark]:
    return find_marks(cell.source, lambda n: f"cell {cell.number}, line {n}", prose=cell.kind != "code")


def has_solution(cell: MasterCell) -> bool:
    return any(mark.is_solution for mark in marks_of(cell))


def as_part(cell: MasterCell) -> Part:
    return Part(Path(), MAIN, cell.source, Cell(cell.number, cell.kind, cell.source, {}, [], {}))


def as_prompt(code: str) -> str:
    """Code that students get and that the solution does not run."""
    quotes = "'''" if '"""' in code else '"""'
    if quotes in code:
        return "\n".join(f"# {line}" for line in code.split("\n"))
    raw = "r" if "\\" in code else ""
    return f"{raw}{quotes} # BEGIN PROMPT\n{code}\n{quotes}; # END PROMPT"


def without_running(source: str, statements: Iterable[ast.stmt]) -> str:
    """The cell with these top-level statements as prompts."""
    lines = source.split("\n")
    numbers = {number for node in statements for number in line_range(node)}
    for end in sorted((n for n in numbers if n + 1 not in numbers), reverse=True):
        start = next(n for n in range(end, 0, -1) if n - 1 not in numbers)
        lines[start - 1 : end] = [as_prompt("\n".join(lines[start - 1 : end]))]
    return "\n".join(lines)


def _respell(cell: MasterCell, original: Original) -> None:
    is_code = cell.kind == "code"
    if (
        not is_code
        and cell.is_answer
        and not (original.tool == "nbgrader" and "BEGIN SOLUTION" in cell.source)
    ):
        cell.source = _all_solution(
            cell, "\n".join(_reworded(line, True) for line in cell.source.split("\n"))
        )
        return
    source = _IGNORED_BLOCK.sub(lambda block: _ignored(block[0]), cell.source) if is_code else cell.source
    lines = enumerate(source.split("\n"))
    cell.source = "\n".join(new for index, line in lines for new in _respelt(line, index, cell, original))
    if original.tool == "nbgrader" and cell.is_answer:
        cell.source = _without_stray_ends(cell.source)
    if original.tool == "nbgrader" and cell.is_answer and not has_solution(cell):
        cell.source = _all_solution(cell, cell.source)
    if not is_code:
        marks_of(cell)
    elif parse_cell(cell.source) or cell.source.startswith("# IGNORE"):
        _keep_scaffold(cell)
    elif has_solution(cell):
        cell.source = f"# IGNORE\n{cell.source}"
        original.note(cell.number, "This solution is not Python 3. Correct it, and delete its `# IGNORE`.")
    else:
        cell.source = as_prompt(cell.source)
        original.note(
            cell.number, "This cell is not Python. Students get it, but the solution does not run it."
        )


def _respelt(line: str, index: int, cell: MasterCell, original: Original) -> Iterator[str]:
    is_code = cell.kind == "code"
    if edge := _EDGE.fullmatch(line) or _BARE_EDGE.fullmatch(line):
        margin, before, words = edge[1], edge[2].rstrip("# \t"), f"{edge[3].upper()} SOLUTION"
        words += " NO PROMPT" if edge[4] else ""
        mark = f"{margin}# {words}" if is_code else f"<!-- {words} -->"
        # Both tools drop the whole line that holds a delimiter, so any code on it is solution.
        code = [margin + before] if re.search(r"\w", before) and not before.startswith("#") else []
        yield from [mark, *code] if words.startswith("BEGIN") else [*code, mark]
    elif is_code and original.tool == "otter" and (trailing := _TRAILING.fullmatch(line)):
        yield f"{trailing[1]}  # SOLUTION{' NO PROMPT' if trailing[2] else ''}"
    elif is_code and line.rstrip().endswith("# SEED"):
        original.note(cell.number, "Students now get its `# SEED` line, since the tests may count on it.")
        yield line.rstrip().removesuffix("# SEED").rstrip()
    elif _KEPT.search(line) or (not is_code and not index and line.startswith("**SOLUTION")):
        yield (
            line
            if is_code or index or _KEPT.search(line)
            else re.sub(r"\*\*[^*]*\*\*", "**SOLUTION:**", line, count=1)
        )
    elif (reworded := _reworded(line, not is_code)) == line:
        yield line
    elif is_code and cell.is_answer and original.tool == "otter" and not line.lstrip().startswith("#"):
        original.note(cell.number, f"`{line.strip()}` is nearly a solution mark, and is taken as one.")
        yield f"{line.rpartition('#')[0].rstrip()}  # SOLUTION"
    else:
        original.note(
            cell.number, f"`{line.strip()[:60]}` read like a solution mark. It is reworded, and released."
        )
        yield reworded


def _without_stray_ends(source: str) -> str:
    """nbgrader puts up with an END too many. Of two in a row the later counts, which hides more."""
    lines = source.split("\n")
    edges = [(n, edge[3]) for n, line in enumerate(lines) if (edge := _EDGE.fullmatch(line))]
    stray = {n for (n, kind), (_, after) in pairwise(edges) if kind == after == "END"}
    if all(kind == "END" for _, kind in edges):
        stray = {n for n, _ in edges}
    return "\n".join(line for n, line in enumerate(lines) if n not in stray)


def _reworded(line: str, prose: bool) -> str:
    """A line that was no mark to the other tool must not be one, or nearly one, to us."""
    for attempt in (
        line,
        re.sub(r"(?i)\b[so]\w{0,2}[lu]\w{2,6}\b|\bsoln?\b|(?<=_)solution", _as_answer, line),
    ):
        try:
            if not find_marks(f".\n{attempt}\n.", str, prose=prose):
                return attempt
        except AssignmentError:
            continue
    return attempt.lower()


def _as_answer(word: re.Match[str]) -> str:
    return "answer" if word[0].islower() else "Answer"


def _ignored(block: str) -> str:
    return "\n".join(f"{line}  # IGNORE" for line in block.split("\n")[1:-1] if line.strip())


def _all_solution(cell: MasterCell, text: str) -> str:
    if cell.kind != "code":
        return f"<!-- BEGIN SOLUTION -->\n{text}\n<!-- END SOLUTION -->"
    magic, _, rest = text.partition("\n") if text.startswith("%%") else ("", "", text)
    return f"{magic}\n# BEGIN SOLUTION\n{rest}\n# END SOLUTION".lstrip("\n")


def _keep_scaffold(cell: MasterCell) -> None:
    """Both tools cut by lines, and may leave what is not Python. Such a scaffold becomes a prompt."""
    marks = marks_of(cell)
    try:
        STARTER.remove_solutions(as_part(cell), ())
    except AssignmentError:
        blanks = {mark.lines.start for mark in marks if mark.is_solution and mark.leaves_blank}
        marked = {number for mark in marks for number in mark.lines}
        lines = cell.source.split("\n")
        scaffold = [
            line[: len(line) - len(line.lstrip())] + "..." if number in blanks else line
            for number, line in enumerate(lines, 1)
            if number in blanks or number not in marked
        ]
        code = [re.sub(r"\s*# (SOLUTION.*|(BEGIN|END) (SOLUTION|PROMPT).*)", "", line) for line in lines]
        solution = "\n".join(["# BEGIN SOLUTION NO PROMPT", *code, "# END SOLUTION"])
        cell.source = solution + "\n" + as_prompt("\n".join(scaffold))


def _mark_unmarked(question: OriginalQuestion, answers: list[MasterCell], original: Original) -> None:
    """Otter releases a solution cell without marks as it is, which gives the answer away."""
    if question.tests and not any(has_solution(cell) for cell in answers if cell.kind == "code"):
        for cell in answers:
            if cell.kind == "code" and not marks_of(cell) and cell.source.strip():
                cell.source = _all_solution(cell, cell.source)
                original.note(cell.number, "This solution had no marks. All of it is now kept from students.")
