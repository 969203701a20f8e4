"""Searches what students get for solution code, quiz keys, hidden tests and known mistakes.

The release is built from a list of what may go in. This catches what the author put there by accident: an
answer pasted into the handout, a public test that works the result out as the reference does, a stray copy.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from autograder.authoring.solution import Solution
from autograder.authoring.verify.released_texts import released_texts
from autograder.course.assignment import CONFIG, HIDDEN_DATA, HIDDEN_TESTS, PUBLIC_TESTS, files_below
from autograder.course.reference_code import Part
from autograder.course.starter_cells import COMMENT, cells_of_stretch
from autograder.course.syntax import Function, Import, leading_string, line_range, parse_source, read_source

# Less than this much code, spaces aside, is an idiom or a formula that a handout may well state.
_LEAST_CODE = 20
_LEAST_MARKED = 40  # a notebook's worked examples are often close to a short answer
_SAVES = re.compile(r"save\w*|dump|to_(csv|excel|feather|json|parquet|pickle)")
_SOLUTION_MARK = re.compile(
    r"#+ *SOLUTION( +NO PROMPT)? *#*\s*$|(?i:(#|<!--) *BEGIN +SOLUTION\b)", re.MULTILINE
)
_MODEL_ANSWER = re.compile(
    r"^\W*(\w+ )?answer\W*:(?!.*\b(your|here)\b)\W*(\w+\W+){4}", re.IGNORECASE | re.MULTILINE
)


class _Secret(NamedTuple):
    name: str
    pieces: list[set[str]]  # each statement, as it is written and as Python would print it
    share: float = 0.5  # of its code, that makes a leak
    least: int = _LEAST_CODE
    is_solution: bool = False  # one answer's code, and no hidden test or variant

    @property
    def key(self) -> str:
        """For `[accepted_repeats]`. It lasts until this code changes."""
        return sha256(ascii([sorted(forms) for forms in self.pieces]).encode()).hexdigest()[:10]


class Repeat(NamedTuple):
    """Solution code that the public tests, or the master's own unmarked text, show as well."""

    key: str
    text: str


def find_leaks(solution: Solution, files: Mapping[str, bytes]) -> list[str]:
    secrets, leaks = list(_secrets(solution)), [*_unmarked_answers(solution), *_hidden_data(solution, files)]
    leaks += [*_written_by_solution(solution), *_unmarked_prose(solution)]
    # Each may be too short to tell, but a copy of the solution holds most of them.
    marked = [piece for secret in secrets if secret.least == _LEAST_MARKED for piece in secret.pieces]
    together = _Secret("most of the marked solutions", marked, 0.75)
    for name, text in released_texts(files):
        squeezed, is_students = _squeeze(text), _may_state_keys(solution, name)
        held = (each for each in secrets if not (is_students and each.is_solution) and _holds(squeezed, each))
        found = [secret.name for secret in held]
        if not is_students:
            found += [together.name] if not found and _holds(squeezed, together) else []
            found += _keys_in(text, solution)
        leaks += [f"{name} would give away {what}" for what in found]
        if _SOLUTION_MARK.search(text):
            leaks.append(f"{name} has solution marks, but is released as it is. They work in the reference.")
    return leaks + [
        f'{text}\nIf students have had it all along, put `{key} = "your reason"` under [accepted_repeats].'
        for key, text in find_repeats(solution, files)
        if key not in solution.assignment.config.accepted_repeats
    ]


def find_repeats(solution: Solution, files: Mapping[str, bytes]) -> list[Repeat]:
    """Whether `[accepted_repeats]` names them or not."""
    shown = {name: content for name, content in files.items() if _may_state_keys(solution, name)}
    texts = {name: _squeeze(text) for name, text in released_texts(shown)}
    repeats = []
    for secret in (secret for secret in _secrets(solution) if secret.is_solution):
        # The settings hold a copy of the starter's text.
        if names := sorted((name for name in texts if _holds(texts[name], secret)), key=CONFIG.__eq__):
            repeats.append(Repeat(secret.key, f"{names[0]} would give away {secret.name}"))
    return repeats


def find_shown_keys(solution: Solution, files: Mapping[str, bytes]) -> list[str]:
    """Keys in the places where an author may show them on purpose, as a lab with only public tests does."""
    texts = released_texts(
        {name: content for name, content in files.items() if _may_state_keys(solution, name)}
    )
    return [f"{name} would give away {key}" for name, text in texts for key in _keys_in(text, solution)]


def _may_state_keys(solution: Solution, name: str) -> bool:
    return name in (PUBLIC_TESTS, CONFIG) or bool(
        solution.code.notebook and name == f"{solution.assignment.name}.ipynb"
    )


def _unmarked_answers(solution: Solution) -> Iterator[str]:
    code = solution.code
    for question in solution.questions:
        own = solution.answers[question.id]
        if not own:  # its tests may look again at what another question asked for
            read = solution.assignment.tested_names.get(question.id, ())
            own = code.needed_by(filter(None, map(code.definition, read)))
        if not any(each.is_marked or solution.is_secret(each) for each in own):
            place = (solution.answers[question.id] or code.checks[question.id])[0].place
            yield f"{place}: no solution to `{question.id}` is marked, so students would get it"


def _unmarked_prose(solution: Solution) -> Iterator[str]:
    for question in filter(solution.code.checks.__contains__, solution.assignment.config.manual):
        cells = cells_of_stretch(solution.code, question)
        for cell in [] if any(cell.has_solution for cell in cells) else cells:
            if not cell.is_code and _MODEL_ANSWER.search(COMMENT.sub("", cell.source)):
                yield f"{cell.place(1)}: this answer to `{question}` is not marked, so students would get it"


def _written_by_solution(solution: Solution) -> Iterator[str]:
    """An author who runs the solution in the assignment's folder leaves its results among the data."""
    code, data = solution.code, solution.assignment.data_paths()
    for statement in code.statements if data else ():
        calls = (node for node in ast.walk(statement.node) if isinstance(node, ast.Call))
        saves = (call for call in calls if _SAVES.fullmatch(getattr(call.func, "attr", "")))
        names = {getattr(argument, "value", "") for call in saves for argument in call.args}
        for name in filter(names.__contains__, data):
            if any(each.is_marked or each in solution.all_answers for each in code.needed_by([statement])):
                yield f"{name} would give away what {statement.place} writes. Delete it before you release"


def _hidden_data(solution: Solution, files: Mapping[str, bytes]) -> Iterator[str]:
    folder = solution.assignment.folder
    for path in files_below(folder / HIDDEN_DATA):
        size = path.stat().st_size
        for name in (name for name, content in files.items() if size and len(content) == size):
            if files[name] == path.read_bytes():
                yield f"{name} would give away {path}"
    if not (folder / HIDDEN_TESTS).is_file():
        return
    hidden = read_source(folder / HIDDEN_TESTS)
    others = [text for name, text in released_texts(files) if name != CONFIG] + [
        each.source for each in solution.code.parts
    ]
    for name in solution.assignment.data_paths():
        path = Path(name)
        stem = re.compile(rf"(?<![\w-]){re.escape(path.stem)}(\.\w|[\"'`])")
        if re.search(rf"[\"'/]{re.escape(path.name)}[\"']", hidden) and not any(map(stem.search, others)):
            yield (
                f"{name} is named only in {HIDDEN_TESTS}, but all of data/ is released. "
                f"Move it to {HIDDEN_DATA}/ or, if it is for students, name it in the handout"
            )


def _secrets(solution: Solution) -> Iterator[_Secret]:
    # A call that hands its arguments on reads just like the signature that every starter shows.
    signatures = [
        f"{node.name}({','.join(argument.arg for argument in node.args.args)})"
        for part in solution.code.parts
        for node in ast.walk(part.tree)
        if isinstance(node, Function)
    ]
    for secret in _all_secrets(solution):
        telling = [forms for forms in secret.pieces if not any(f in s for f in forms for s in signatures)]
        yield secret._replace(pieces=telling)


def _all_secrets(solution: Solution) -> Iterator[_Secret]:
    assignment = solution.assignment
    for statement in filter(solution.is_secret, solution.code.statements):
        part = statement.part
        for function in _functions([statement.node]):
            if not part.is_given(function):
                name = f"`{function.name}` of {part.place(function.lineno)}"
                yield _Secret(name, _pieces(function.body, part.source), is_solution=True)
    for part in solution.code.parts:
        yield from _marked(part)
    # A variant repeats the code that a scaffold gives.
    given = _squeeze("".join(_unmarked_text(part) for part in solution.code.parts if part.has_solution))
    ids = [question.id for question in solution.questions]
    for variant in [*assignment.mistakes(ids), *assignment.alternatives(ids)]:
        for function in _functions(parse_source(variant.path).body):
            pieces = _pieces(function.body, read_source(variant.path))
            own = [forms for forms in pieces if not any(form in given for form in forms)]
            yield _Secret(f"`{function.name}` of {variant.path}:{function.lineno}", own)
    # A hidden test often repeats a public one with other inputs, so only the whole of one is a leak.
    if (hidden := assignment.folder / HIDDEN_TESTS).is_file():
        for function in _functions(parse_source(hidden).body):
            if function.name.startswith("test"):
                pieces = [*_pieces(function.body, read_source(hidden)), {f"def{function.name}("}]
                yield _Secret(f"`{function.name}` of {hidden}:{function.lineno}", pieces, share=1)


def _marked(part: Part) -> Iterator[_Secret]:
    marks = [mark for mark in part.marks if mark.is_solution]
    for mark in marks:
        name = f"the solution at {part.place(mark.lines.start)}"
        if part.is_code:
            statements = list(_marked_statements(part.tree, mark.lines))
            yield _Secret(name, _pieces(statements, part.source), 0.75, _LEAST_MARKED, is_solution=True)
        else:
            lines = (part.lines[number - 1] for number in mark.lines)
            pieces = [{_squeeze(line)} for line in lines if len(line.split()) > 5]
            yield _Secret(name, pieces, 0.75, _LEAST_MARKED, is_solution=True)


def _marked_statements(node: ast.AST, lines: range) -> Iterator[ast.stmt]:
    for child in ast.iter_child_nodes(node):
        is_simple = isinstance(child, ast.stmt) and not hasattr(child, "body")
        if isinstance(child, ast.stmt) and (
            child.lineno in lines or (is_simple and lines.start in line_range(child))
        ):
            yield from [] if isinstance(child, Import) else [child]
        else:
            yield from _marked_statements(child, lines)


def _unmarked_text(part: Part) -> str:
    return "".join(line for n, line in enumerate(part.lines, 1) if not part.is_marked(range(n, n + 1)))


def _functions(body: Iterable[ast.stmt]) -> Iterator[Function]:
    for node in body:
        if isinstance(node, Function):
            yield node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node.body)


def _pieces(body: list[ast.stmt], source: str) -> list[set[str]]:
    lines = source.encode().split(b"\n")
    parts = [part for statement in body[bool(leading_string(body)) :] for part in _expressions(statement)]
    return [{_squeeze(ast.unparse(part)), _squeeze(_written(part, lines))} - {""} for part in parts]


def _expressions(node: ast.AST) -> Iterator[ast.expr]:
    """A statement's outermost expressions that do some work, so that renaming a result hides nothing."""
    if isinstance(node, ast.Raise | ast.arguments):
        return
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _expressions(child)
        elif isinstance(child, ast.Name | ast.Constant) or isinstance(getattr(child, "ctx", None), ast.Store):
            continue
        elif len(ast.unparse(child)) > 5:
            yield child


def _written(node: ast.expr, lines: list[bytes]) -> str:
    span = lines[node.lineno - 1 : node.end_lineno] or [b""]
    span[-1] = span[-1][: node.end_col_offset]
    return b"".join(span)[node.col_offset :].decode(errors="replace")


def _holds(text: str, secret: _Secret) -> bool:
    sizes = [(min(map(len, forms)), any(form in text for form in forms)) for forms in secret.pieces]
    found = sum(size for size, present in sizes if present)
    return found >= max(secret.least, secret.share * sum(size for size, _ in sizes))


def _keys_in(text: str, solution: Solution) -> list[str]:
    """The options stand in a question's text, so a key is a leak only as the value of its variable."""
    keys = [(question, key) for question in solution.questions if (key := solution.key(question))]
    found = []
    for question, key in keys:
        name = question.variables[0].rpartition(".")[2]
        if name not in text:
            continue
        written = ast.get_source_segment(solution.answers[question.id][0].part.source, key) or ast.unparse(
            key
        )
        forms = "|".join(re.escape(_squeeze_around_signs(each)) for each in (written, ast.unparse(key)))
        lines = "\n".join(_squeeze_around_signs(line) for line in text.split("\n") if name in line)
        if re.search(rf"\b{name}'?\)?(==?|[,:])({forms})(?!\w|\.\d)", lines):
            found.append(f"the key to `{question.id}`")
    return found


def _squeeze(text: str) -> str:
    return "".join(text.split()).replace('"', "'")


def _squeeze_around_signs(line: str) -> str:
    return re.sub(r" ?([^\w ]) ?", r"\1", " ".join(line.split())).replace('"', "'")
