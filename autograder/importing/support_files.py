"""Chooses the data files and helper modules that come along, and where each one goes.

Files keep the paths that the notebook knows them by, so that work begun under the other tool still runs.
"""

import ast
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from operator import methodcaller
from pathlib import Path
from urllib.parse import unquote

from autograder.course.assignment import CONFIG, GIVEN, HIDDEN_DATA, TEST_FILES, files_below
from autograder.importing.edits import quoted, replace_nodes
from autograder.importing.original import Original
from autograder.submission.imports import imported_packages
from autograder.text import source_text

_QUOTED = re.compile(r"""["']([^"'\n]{1,200})["']""")
_LINKED = re.compile(r"""\]\(<?([^)>"\n]+)|(?:src|href)=["']?([^"'>\s]+)""")
_SAVED = re.compile(
    r"""(?:\b(?:save\w*|to_\w+|imwrite|imsave)\(\s*["']([^"'\n]+)["']|\bopen\(\s*["']([^"'\n]+)["'],\s*["'][wx])"""
)
_SOLUTION_MARK = re.compile(r"#+ *(BEGIN +)?SOLUTION")
_OTHER_TOOLS = re.compile(
    r"(dist|autograder|student|assignments|reference|release|source|submitted|autograded|solutions?)/"
    r"|(requirements\.txt|environment\.yml|autotests\.yml|nbgrader_config\.py)$|.*\.(ipynb|ok)$"
)


class SupportFiles:
    def __init__(self, notebook: Path, original: Original) -> None:
        self.assignment: dict[str, Path] = {}  # by path in the assignment's folder
        self.reference: dict[str, bytes] = {}  # the modules that hold solutions
        self.modules: dict[str, str] = {}  # the source of each, by import name
        self._folder, self._original = notebook.parent, original
        self._for_tests: dict[str, str] = {}
        runs = (cell for cell in original.cells if cell.kind == "code")
        code = "\n".join(cell.source for cell in runs if not cell.source.startswith("# IGNORE"))
        public, hidden = (_text_of_tests(original, hidden=each) for each in (False, True))
        self.written = _written_by(code)
        self._bring_in_outside_files(code)
        listed = set(self._listed(original.files))
        needed = self._used_by(code) | self._used_by(public)
        secret = (set(self._listed(original.staff_files)) | (self._used_by(hidden) - needed)) - listed
        given = needed | listed | set(self._linked())
        if notebook.resolve().parent.parent.name == "source" and original.tool == "nbgrader":
            given |= {name for name in self._below(".") if not _OTHER_TOOLS.match(name)}  # as it released
        for name in sorted(given - secret - set(map(posixpath.normpath, self.written))):
            self._give(name)
        for name in sorted(secret):
            self._place(name if name.endswith(".py") else f"{HIDDEN_DATA}/{name}", self._folder / name, name)
        for name in sorted(secret & needed):
            original.note(0, f"Released code names {name}, but it was for the autograder and stays hidden.")
        self._copy_for_tests(_QUOTED.findall(f"{public}\n{hidden}"), secret)

    @property
    def released(self) -> list[str]:
        """By their paths in a student's folder."""
        folders = (f"{GIVEN}/", "data/")
        return sorted(name.removeprefix(folders[0]) for name in self.assignment if name.startswith(folders))

    def is_answer_import(self, line: str) -> bool:
        """Whether an import takes its name from a module that students fill in."""
        return bool(
            imported_packages(line) & {Path(name).parts[0].removesuffix(".py") for name in self.reference}
        )

    def with_paths_for_tests(self, source: str) -> str:
        """Tests run in the assignment's folder, where they open the staff's copy of a file."""
        strings = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant))
        paths = ((node, self._for_tests.get(node.value)) for node in strings if isinstance(node.value, str))
        return replace_nodes(source, [(node, quoted(path)) for node, path in paths if path])

    def _give(self, name: str) -> None:
        path, is_students = self._folder / name, name in self._original.student_files
        module = source_text(path.read_bytes()) if name.endswith(".py") else ""
        if name in (CONFIG, *TEST_FILES):
            self._original.note(0, f"{name} is left out, as an assignment has a file of that name.")
        elif (is_marked := _SOLUTION_MARK.search(module)) or (module and is_students):
            marked = module if is_marked else f"# BEGIN SOLUTION\n{module}\n# END SOLUTION\n"
            self.reference[name] = marked.encode()
            self._original.note(0, f"{name} holds answers, so it is part of the reference.")
        elif is_students:
            self._original.note(0, f"{name} is left out, as students make it.")
        else:
            self._place(name if name.startswith("data/") else f"{GIVEN}/{name}", path, name)

    def _place(self, target: str, path: Path, name: str) -> None:
        self.assignment[target] = path
        if name.endswith(".py"):
            self.modules[name.removesuffix(".py").replace("/", ".")] = source_text(path.read_bytes())

    def _copy_for_tests(self, strings: Iterable[str], secret: set[str]) -> None:
        for text in set(strings) - self.written:
            name = posixpath.normpath(text)
            if name in secret and not name.endswith(".py"):
                self._for_tests[text] = f"{HIDDEN_DATA}/{name}"
            elif path := self.assignment.get(f"{GIVEN}/{name}"):
                self._for_tests[text] = f"data/{name}"
                self.assignment[f"data/{name}"] = path

    def _bring_in_outside_files(self, code: str) -> None:
        """A student's folder has nothing above it, so `../x.csv` becomes `data/x.csv`."""
        for text in sorted({each for each in _QUOTED.findall(code) if each.startswith("../")}):
            path = self._folder / text
            target = posixpath.join("data", re.sub(r"^(\.\./)+(data/)?", "", text))
            if _is_file(path) and ".." not in target and not (self._folder / target).exists():
                self.assignment[target] = path
                self._original.note(0, f"{text} lay outside the notebook's folder. It is now {target}.")
                self._original.rewrite(methodcaller("replace", text, target), prose=True)
        searched = [each for line in code.split("\n") if "sys.path" in line for each in _QUOTED.findall(line)]
        for module in imported_packages(code):
            for path in filter(_is_file, (self._folder / each / f"{module}.py" for each in searched)):
                self._place(f"{GIVEN}/{module}.py", path, f"{module}.py")

    def _used_by(self, code: str) -> set[str]:
        """The files that code names or imports, and those that these modules name or import."""
        found: set[str] = set()
        waiting = [code]
        while waiting:
            text = waiting.pop()
            names = [*_QUOTED.findall(text), *re.findall(r"(?m)^\s*%(?:run|load) +(?:-\w+ +)*(\S+)", text)]
            # In `f"images/{n}.png"` and `"images/*.png"`, the whole folder is meant.
            names = [re.sub(r"/[^/]*[{*%].*", "", name) for name in names]
            if self._original.files:  # the settings say which folders students get
                names = [name for name in names if _is_file(self._folder / name)]
            names += [name for module in imported_packages(text) for name in (f"{module}.py", module)]
            named = {each for name in names if name.strip("./") for each in self._below(name)}
            for name in named - found:
                found.add(name)
                waiting += [source_text((self._folder / name).read_bytes())] if name.endswith(".py") else []
        return {name for name in found if not _OTHER_TOOLS.match(name)}

    def _linked(self) -> Iterator[str]:
        for cell in self._original.cells:
            if cell.kind == "markdown" and not cell.is_answer:
                for name in ("".join(groups).strip() for groups in _LINKED.findall(cell.source)):
                    if _is_file(self._folder / unquote(name)) and not name.endswith(".ipynb"):
                        yield from self._below(unquote(name))

    def _listed(self, names: Iterable[str]) -> Iterator[str]:
        for name in names:
            if not (found := self._below(name)):
                self._original.note(
                    0, f"{name} is listed in the settings, but is not in the notebook's folder."
                )
            yield from found

    def _below(self, name: str) -> list[str]:
        """The file of that name, or those in the folder of that name."""
        name = posixpath.normpath(name)
        path = self._folder / name
        if name.startswith(("/", "..")) or Path(name).is_absolute():
            return []
        if _is_file(path):
            return [name]
        inside = files_below(path) if os.path.isdir(path) else []  # noqa: PTH112
        return [each.relative_to(self._folder).as_posix() for each in inside]


def _text_of_tests(original: Original, *, hidden: bool) -> str:
    tests = (test for question in original.questions for test in question.tests if test.hidden is hidden)
    return "\n".join(code.source for test in tests for code in test.code)


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  (any string is tried, and `Path.is_file` raises for long ones)


def _written_by(code: str) -> set[str]:
    """The files that the notebook saves before it names them in any other way."""
    saves = ((found[1] or found[2], found.end()) for found in _SAVED.finditer(code))
    return {name for name, end in saves if "." in name and code.count(name, 0, end) == 1}
