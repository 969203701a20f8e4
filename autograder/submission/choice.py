"""Finds the file to grade among a student's files, and reads its code without running any."""

import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.errors import Unreadable
from autograder.results import NO_CODE
from autograder.submission.code import (
    MOST_CODE,
    Source,
    code_stem,
    code_text,
    is_code,
    is_notebook,
    read_sources,
)
from autograder.submission.copies import Modules, choose_modules
from autograder.submission.definitions import definitions
from autograder.submission.imports import home_folder, imported_packages, possibly_imported
from autograder.submission.magics import has_magics
from autograder.submission.unrun import is_checkpoint, where_written

_RELEASED = {"test_public.py", "conftest.py"}
_PYLAB = re.compile(r"^[ \t]*%?(?:pylab|matplotlib)\b|\.(?:plot|hist|boxplot)\b", re.MULTILINE)
_WRITES_MODULE = re.compile(r"""%%(?:write)?file\b|\.py["'].{0,200}(?:\.write|["'][wa][bt+]?["'])""")
_IMPORT_CALL = re.compile(r"""(?:import_module|__import__)\(["'](\w+)""")

# One list for all, since each other list would need warm processes of its own.
_SKLEARN_MODULES = """
    cluster compose datasets decomposition ensemble impute linear_model metrics model_selection naive_bayes
    neighbors pipeline preprocessing svm tree
"""
# Imported once, before runners are forked, if a submission names the package.
_HEAVY = {
    "IPython": ("IPython.core.inputtransformer2", "IPython.display"),
    "datascience": ("datascience",),
    "lightgbm": ("lightgbm",),
    "matplotlib": ("matplotlib.pyplot",),
    "pandas": ("pandas",),
    "pylab": ("pylab",),
    "scipy": ("scipy.special", "scipy.stats"),
    "seaborn": ("seaborn",),
    "sklearn": tuple(f"sklearn.{name}" for name in _SKLEARN_MODULES.split()),
    "statsmodels": ("statsmodels.api",),
    "sympy": ("sympy",),
    "torch": ("torch",),
    "torchvision": ("torchvision",),
    "xgboost": ("xgboost",),
}


class Code(NamedTuple):
    entry: str
    cells: list[Source]
    notes: tuple[str, ...] = ()  # for the student
    flags: tuple[str, ...] = ()  # for staff
    doubts: tuple[str, ...] = ()  # for staff, if any points were lost
    home: str = "."  # the folder to run in, and to put the assignment's own files in
    also_run: tuple[str, ...] = ()  # other files, for answers that the entry lacks or leaves blank
    modules: Modules = Modules()
    set_aside: frozenset[str] = frozenset()  # files in which no answer is looked for

    @property
    def graded_files(self) -> set[str]:
        return {self.entry, *self.also_run, *self.modules.paths}

    @property
    def is_notebook(self) -> bool:
        return any(number is not None for number, _ in self.cells)


def read_code(
    files: Mapping[str, bytes],
    entry: str | None,
    name: str,
    answers: Collection[str],
    given: Collection[str] = (),
    *,
    needs_notebook: bool = True,
    given_names: Collection[str] = (),
) -> Code:
    """Choose the file to run, unless `entry` names it. Raises `Unreadable`.

    `name` is the assignment's, and so the likeliest name of the right file. `answers` are the names that
    the tests look for, dotted in a module. The staff's `given` files are never chosen.
    Unless the assignment `needs_notebook`, one is run only if it adds to the modules, or defines one of
    the starter's `given_names`.
    """
    paths = [entry] if entry else sorted(path for path in files if _may_be_work(path, files[path], given))
    if not paths:
        handed_in = f" It holds {', '.join(sorted(files)[:5])}." if files else ""
        raise Unreadable(NO_CODE + handed_in)
    readable, broken = {}, {}
    for path in paths:
        try:
            readable[path] = read_cells(path, files[path])
        except Unreadable as error:
            # A file that cannot be read may be the one with the work in it.
            if files[path].strip() or len(paths) == 1:
                broken[path] = str(error)
    names = {answer for answer in answers if "." not in answer}
    has_rivals = len(readable) > 1
    defined = {path: definitions(cells, names, to_compare=has_rivals) for path, cells in readable.items()}
    # As in `_choose`, an answer counts for more than a name, so both settle on one folder.
    claims = {
        path: 2 * sum(map(bool, found.values())) + (path == entry or code_stem(path).lower() == name.lower())
        for path, found in defined.items()
    }
    modules = choose_modules(files, answers, name, claims)
    in_modules = {key: code for copy in modules.graded for key, code in copy.defined.items()}
    answered = {key for found in (*defined.values(), in_modules) for key, code in found.items() if code}
    if not readable or (broken and not answered):
        raise Unreadable(" ".join(broken.values()) or "Every file of the submission is empty.")

    aside = {path for path in modules.set_aside(files) if not any(defined.get(path, {}).values())} - {entry}
    lacking = [answer for answer in answers if answer not in answered]
    short_names = sorted({answer.rpartition(".")[2] for answer in lacking})
    idle = set()
    if not needs_notebook and not modules.paths.isdisjoint(readable):
        wanted = {*short_names, *given_names}
        idle = {path for path in readable if _is_idle(readable[path], wanted, modules.names)}
        if not lacking:
            broken = {path: reason for path, reason in broken.items() if not path.endswith(".ipynb")}
    readable = {path: readable[path] for path in readable if path not in aside | idle} or readable
    chosen, also_run, rivals = _choose(readable, {path: defined[path] for path in readable}, name, modules)
    aside.discard(chosen)
    notes, flags = [], [f"{chosen} was graded. {reason}" for reason in broken.values()]
    if also_run:
        split = f"{chosen} was graded, and the answers that it lacks were taken from {', '.join(also_run)}."
        notes.append(split)
        flags.append(split)
    doubts: list[str] = []
    contests = [(chosen, rivals, False)] if rivals else []
    for graded, others, is_clear in [*contests, *modules.contests()]:
        unused = ", ".join(others)
        notes.append(
            f"Your submission has several files. {graded} was graded, and the answers in {unused} were not."
        )
        doubt = f"{graded} was graded, but {unused} holds other answers. Check which is meant."
        (doubts if is_clear else flags).append(doubt)
    if len(set(paths) - modules.paths) > 1 and not (rivals or also_run or chosen in modules.paths):
        notes.append(f"Your submission has several files. {chosen} was graded.")

    unrun = where_written(files, chosen, short_names)
    is_starter = not answered and bool(defined[chosen] or in_modules)
    if is_starter and in_modules:  # the notebook may write the modules
        is_starter = not any(definitions(readable[chosen], short_names, to_compare=False).values())
    if entry and (unrun or is_starter):  # the other files have not been read yet
        elsewhere = _answered_beside(files, entry, names)
        unrun = {answer: where for answer, where in unrun.items() if answer not in elsewhere}
        is_starter &= not elsewhere
    never_run = [f"{answer} is written in {where}, which is never run." for answer, where in unrun.items()]
    notes += never_run
    doubts += never_run
    if is_starter:
        doubts.append(f"No answer is filled in: {chosen} looks like the starter. Is it the right file?")
    home = home_folder(files.keys() - aside, chosen, modules.names)
    remarks = tuple(notes), tuple(flags), tuple(doubts)
    return Code(chosen, readable[chosen], *remarks, home, tuple(also_run), modules, frozenset(aside))


def read_cells(path: str, content: bytes) -> list[Source]:
    if not content.strip():
        raise Unreadable(f"{path} is empty.")
    cells = read_sources(path, content)
    if cells and cells[0][0] is None and "\0" in cells[0][1].rstrip("\0"):
        raise Unreadable(f"{path} is not Python source text. Save it as plain text, in UTF-8.")
    if not any(source.strip() for _, source in cells):
        raise Unreadable(f"{path} holds no code.")
    if sum(len(source) for _, source in cells) > MOST_CODE:
        raise Unreadable(f"{path} holds more than {MOST_CODE >> 20} MB of code.")
    return cells


def modules_to_warm(files: Mapping[str, bytes], code: Code, allowed: Collection[str]) -> list[str]:
    """The slow imports that this code will make, itself or through a magic or a frame's `plot`."""
    sources = [source for _, source in code.cells]
    used = possibly_imported("\n".join(sources)) if len(files) > 1 else set()
    sources += [
        code_text(path, content)
        for path, content in files.items()
        if path != code.entry
        and (
            path.endswith(".py")
            or path in code.also_run
            or (code_stem(path) in used and is_notebook(content))
        )
    ]
    text = "\n".join(sources)
    packages = imported_packages(text) | set(_IMPORT_CALL.findall(text))
    packages |= {"IPython"} if any(map(has_magics, sources)) else set()
    packages |= {"matplotlib"} if _PYLAB.search(text) else set()
    packages |= {"pylab"} if "%pylab" in text else set()
    wanted = sorted(packages & {*_HEAVY, *allowed})
    return [module for package in wanted for module in _HEAVY.get(package, (package,))]


def _may_be_work(path: str, content: bytes, given: Collection[str]) -> bool:
    is_staffs = PurePosixPath(path).name in _RELEASED or any(f"/{path}".endswith(f"/{one}") for one in given)
    return not is_staffs and not is_checkpoint(path) and is_code(path, content)


def _is_idle(cells: list[Source], names: Collection[str], modules: Collection[str]) -> bool:
    """Whether it is a notebook that neither writes nor patches a module, nor defines any of `names`."""
    endings = "|".join(module.rpartition(".")[2] for module in modules)
    patch = re.compile(rf"\b(?:{endings})\.[\w.]+ *=(?!=)")
    if cells[0][0] is None or any(_WRITES_MODULE.search(text) or patch.search(text) for _, text in cells):
        return False
    return not any(definitions(cells, names, to_compare=False).values())


def _answered_beside(files: Mapping[str, bytes], entry: str, names: Collection[str]) -> set[str]:
    texts = (
        code_text(path, files[path])
        for path in files
        if path != entry and _may_be_work(path, files[path], ())
    )
    return {name for text in texts for name, code in definitions([(None, text)], names).items() if code}


def _choose(
    files: dict[str, list[Source]],
    defined: dict[str, dict[str, str]],
    name: str,
    modules: Modules,
) -> tuple[str, list[str], list[str]]:
    """The file that answers most with its imports, those that fill its gaps, and those left unused."""
    answers = {path: {key: code for key, code in found.items() if code} for path, found in defined.items()}
    words = {
        path: possibly_imported("\n".join(source for _, source in cells)) for path, cells in files.items()
    }

    def is_script(path: str) -> bool:
        return files[path][0][0] is None

    def imports(path: str, other: str) -> bool:
        if not is_script(other):
            return any(f"run {prefix}{other}" in source for _, source in files[path] for prefix in ("", "./"))
        return code_stem(other) in words[path] or PurePosixPath(other).parent.name in words[path]

    def reach(path: str) -> dict[str, str]:
        used = [other for other in files if other != path and answers[other] and imports(path, other)]
        return {key: code for one in [*used, path] for key, code in answers[one].items()}

    def merit(path: str) -> tuple[int, ...]:
        # Where modules hold the answers, the notebook beside them has the plots and the prose.
        role = 0 if not modules.names else 2 if not is_script(path) else path in modules.paths
        is_named = code_stem(path).lower() == name.lower()
        has_usual_ending = path.lower().endswith((".py", ".ipynb"))
        return (
            len(reach(path)),
            role,
            is_named,
            PurePosixPath(path).parent == modules.folder,
            not is_script(path),
            len(answers[path]),
            has_usual_ending,
            -path.count("/"),
            0 if answers[path] else sum(len(source) for _, source in files[path]),  # a starter is shorter
        )

    chosen = max(files, key=merit)
    graded = reach(chosen)
    for path in filter(is_script, files):
        # The loader imports a script for the answers that the chosen file does not even mention.
        graded = {key: code for key, code in answers[path].items() if key not in defined[chosen]} | graded
    also_run = []
    for path in sorted(files, key=merit, reverse=True):
        if answers[path].keys() - graded.keys():
            also_run.append(path)
            graded = answers[path] | graded
    return chosen, also_run, [path for path in files if not answers[path].items() <= graded.items()]
