"""Loads a submission: lays out its files, runs them, and tells the judge what was found."""

import builtins
import importlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.results import Place
from autograder.runner import settings
from autograder.runner.absent_plotting import Blank
from autograder.runner.answers import Answers
from autograder.runner.blocks import excuse_unused_imports
from autograder.runner.displays import display
from autograder.runner.figures import Figures
from autograder.runner.file_run import FileRun
from autograder.runner.forbidden import Guard
from autograder.runner.moments import MomentRecorder
from autograder.runner.own_modules import OwnModules
from autograder.runner.paths import Paths
from autograder.runner.reloading import Reloader
from autograder.runner.reuse import forget_gathered_checks
from autograder.runner.shell import Shell
from autograder.runner.sources import Sources
from autograder.runner.stand_ins import Substitution
from autograder.runner.statements import IMPORTS, ParsedCell, Statement, parse
from autograder.runner.uses import UNBOUND, uses_of
from autograder.submission.additions import students_copy
from autograder.submission.code import Source, code_stem, read_sources
from autograder.submission.definitions import definitions
from autograder.submission.imports import home_folder, module_file, module_name
from autograder.wire.loading import Finished, Load, Problem, Starting, short_name
from autograder.wire.messages import Message

_OFTEN_REUSED = ("abs", "all", "dict", "len", "list", "max", "min", "range", "set", "sorted", "str", "sum")


class Loader:
    def __init__(
        self,
        load: Load,
        sources: Sources,
        guard: Guard,
        send: Callable[[Message], None],
        at_moment: Callable[[str], bool] = lambda key: False,
    ) -> None:
        """`at_moment` gets the key of each moment that the judge may ask for, and says whether to stop."""
        self.load, self.sources, self._guard, self._send = load, sources, guard, send
        self._files = [file for file in load.files if file not in load.set_aside]
        self._home = sources.folder / home_folder({*self._files, load.entry}, load.entry, load.all_modules)
        self._runs: list[FileRun] = []
        self._reloader = Reloader(self._run_file, self._runs)
        self._modules = OwnModules(sources, self._files, self._run_module, load.set_aside, load.all_modules)
        self.missed = self._modules.missed
        code = [source for _, source in load.cells]
        self._paths = Paths(sources, self._home, code, tells_all=load.is_lenient)
        self._figures = Figures(load.questions)
        self._running: list[Statement] = []
        self._positions: dict[Statement, int] = {}
        self._done_without: set[str] = set()  # packages whose absence the code itself dealt with
        self._loading = True
        self._in_other_part = False

        self._lay_out()
        self._namespace = self._new_namespace()
        self._shell = Shell(
            self._namespace,
            sources.folder,
            lambda path: self._run_file(path, self._namespace),
            self._close_figures,
            self._paths.localise,
        )
        self._answers = Answers(self._namespace, sources, load, self._modules.loaded)
        self._moments = MomentRecorder(load, sources, self._answers, at_moment)
        self._cells = self._parse(load.entry, load.cells)
        statements = [statement for cell in self._cells for statement in cell.statements]
        forget_gathered_checks(statements, load)
        if load.stand_ins:
            statements = [
                inner for one in statements for inner in one.inner(sources, one.main_block) or [one]
            ]
        self._substitution = Substitution(load, self._answers, statements)

    def run(self) -> dict[str, Any]:
        """Reports as it goes, and returns the submission's globals, with those of answer modules dotted."""
        self._modules.install()
        self._guard.exempt_given_code(self.load)
        self._guard.watch_imports(self.load.forbidden)
        self._figures.start()
        self._figures.watcher.expect("\n".join(source for _, source in self.load.cells))
        self._import_package()
        self._new_run(self._cells, self._namespace).run(self._figures.end_cell)
        self._import_answers()
        self._run_other_parts()
        self._run_main_blocks()
        self._loading = False
        self._finish()
        return self._namespace

    def has_stopped(self) -> bool:
        return self._moments.stopped

    def attempt(self, run: FileRun, statement: Statement, *, is_retry: bool) -> BaseException | None:
        namespace, failure = run.namespace, None
        is_followed = self._loading and not (is_retry or self.has_stopped() or self._in_other_part)
        if is_followed:
            self._moments.before(statement, namespace)
            if self.has_stopped():
                return None
        if not is_retry:
            self._paths.localise(statement.node, namespace)
            excuse_unused_imports(statement.node)
        position = self._positions.setdefault(statement, len(self._positions))
        self._announce(statement)
        self._running.append(statement)
        self.missed.clear()
        try:
            with self._guard.statement(statement.node, namespace):
                # The second time, annotations are not evaluated: they may name a package that is not here.
                run.interpreter.execute(statement, lazy_annotations=is_retry)
        except BaseException as error:
            failure = error
        self._running.pop()
        if failure is None:
            self._done_without |= self.missed
        if statement.ends_cell and not is_retry:
            self._reloader.reload_changed()
        if isinstance(statement.node, IMPORTS):
            namespace["get_ipython"] = lambda: self._shell  # IPython's own would give None
        if self._loading:
            answered = self._answers.look(
                position if is_retry else len(self._positions), statement, namespace
            )
            self._substitution.after(statement, namespace)
            for question in set(statement.checks) & set(self.load.questions):
                if not self._in_other_part:
                    self._figures.end_question(question)
            if is_followed and not self.has_stopped():
                self._moments.after(statement, namespace, answered)
        return failure

    def _lay_out(self) -> None:
        for name, content in self.load.files.items():
            write_file(self.sources.folder / name, content)
        self._home.mkdir(parents=True, exist_ok=True)
        os.chdir(self._home)
        # "" is for imports after `%cd`.
        sys.path[:0] = dict.fromkeys([str(self._home), "", str(self.sources.folder)])
        sys.argv = [PurePosixPath(self.load.entry).name]
        vars(builtins)["display"] = display

    def _new_namespace(self) -> dict[str, Any]:
        name = "__main__"
        if self.load.cells[0][0] is None:
            name = self._modules.name_for(self._module_name(self.load.entry))
        module = self._modules.new_module(name, self.sources.folder / self.load.entry)
        sys.modules["__main__"] = module  # where a pickle that the script once wrote looks for its classes
        vars(module)["__builtins__"] = builtins  # as in a notebook or a script; `exec` would put a dict here
        return vars(module)

    def _module_name(self, file: str) -> str:
        return module_name(self._files, file, self.load.all_modules)

    def _import_package(self) -> None:
        """As in Python, the package around the entry runs first. It may well import the entry."""
        name = self._namespace["__name__"]
        if package := name.rpartition(".")[0]:
            module = sys.modules.pop(name)
            with suppress(ImportError):
                setattr(
                    importlib.import_module(package), short_name(name), sys.modules.setdefault(name, module)
                )
            sys.modules.setdefault(name, module)

    def _parse(self, file: str, cells: Sequence[Source]) -> list[ParsedCell]:
        return [parse(self.sources, file, number, source) for number, source in cells]

    def _new_run(self, cells: list[ParsedCell], namespace: dict[str, Any]) -> FileRun:
        namespace["get_ipython"] = lambda: self._shell
        self._substitution.begin(namespace)
        self._runs.append(FileRun(self, cells, namespace))
        return self._runs[-1]

    def _run_file(self, path: Path, namespace: dict[str, Any]) -> None:
        """A helper file loads in the same forgiving way."""
        file = self._name_of(path)
        self._new_run(self._parse(file, read_sources(file, path.read_bytes())), namespace).run()
        if self._running:
            self._announce(self._running[-1])

    def _run_module(self, path: Path, namespace: dict[str, Any]) -> None:
        """What a student added to a given module runs as their own code, in globals of its own."""
        self._reloader.run_module(path, namespace)
        file = self._name_of(path)
        if names := self.load.added.get(file):
            copy = self.sources.folder / students_copy(file)
            own = {key: namespace.get(key) for key in ("__name__", "__package__")} | {"__file__": str(copy)}
            self._run_file(copy, own)
            staffs = definitions(read_sources(file, self.load.files[file]), namespace, to_compare=False)
            own |= {name: namespace[name] for name in staffs}
            namespace |= {name: own[name] for name in names if name in own and name not in namespace}

    def _import_answers(self) -> None:
        """The answer modules, and then any script that defines an answer which is still missing."""
        files = [*self._files, *map(self._name_of, self._shell.written)]
        for module in self.load.all_modules:
            if file := module_file(files, module):
                self._modules.load(file, module)
        self._answers.look(len(self._positions))
        for file in sorted(file for file in files if file.endswith(".py") and file != self.load.entry):
            missing = set(map(short_name, set(self.load.all_names) - self._answers.settle().keys()))
            if missing and not code_stem(file).startswith(("test_", "conftest")):
                with suppress(OSError):
                    cells = read_sources(file, (self.sources.folder / file).read_bytes())
                    if any(definitions(cells, missing).values()):
                        self._modules.load(file, self._module_name(file))

    def _run_other_parts(self) -> None:
        """Their `check` cells are a copy of the starter's, and say nothing of the answers in the entry."""
        self._in_other_part = True
        for file in reversed(self.load.also_run):  # of two answers, the later one counts
            path = self.sources.folder / file
            self._run_file(path, {"__name__": "__main__", "__file__": str(path), "__builtins__": builtins})
        self._in_other_part = False

    def _name_of(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.sources.folder)).as_posix()

    def _run_main_blocks(self) -> None:
        homes = [self._namespace, *map(self._answers.home, self.load.all_names)]
        for run in [run for run in self._runs if any(run.namespace is home for home in homes)]:
            # What the block defines may itself lack a name.
            while run.has_main_block and (lacking := set(self._lacking(run))):
                if not run.run_main_block(lacking):
                    break

    def _lacking(self, run: FileRun) -> Iterator[str]:
        """The answers that a file should hold and does not, and the names that answers do not find in it."""
        for name in self.load.all_names:
            if self._answers.home(name) is run.namespace and not self._answers.is_answered(name):
                yield short_name(name)
        for use in uses_of(self._answers.settle().values(), self.sources):
            is_placeholder = use.value is None and run.main_block_binds(use.name)
            if use.namespace is run.namespace and (use.value is UNBOUND or is_placeholder):
                yield use.name

    def _finish(self) -> None:
        errors = [error for run in self._runs for cell in run.cells for error in cell.errors]
        problems = errors + [
            Problem(self.sources.summarise(error), statement.place)
            for run in self._runs
            for statement, error in run.failed.items()
            if not (isinstance(error, SystemExit) and not error.code)
            and not self._substitution.overrules(statement)
        ]
        for problem in problems:
            self._send(problem)
        stand_ins = self._substitution.in_force()
        findings = self._answers.findings(stand_ins)
        for name, value in (self._answers.settle() | stand_ins).items():
            self._answers.home(name)[short_name(name)] = self._namespace[name] = value
        for name in self.load.all_modules:
            members = vars(module) if (module := self._modules.loaded(name)) else {}
            self._namespace.update(
                {f"{name}.{key}": value for key, value in members.items() if "." not in key}
            )
        notes = [
            f"{theirs} is not here, so {'your own folder' if ours == '.' else ours} was used."
            for theirs, ours in self._paths.moved.items()
        ]
        flags = [f"{_where(error)} does not parse, so that statement was left out." for error in errors[:3]]
        histories, steps = self._moments.histories(), self._moments.values.steps
        doubts = [*self._doubts(), *notes]
        changed = [setting.name for setting in settings.changed(settings.ALL)]
        if self.load.is_lenient:
            settings.put_back(settings.ALL)
            notes += [f"Your code changes {name}. That was put back for the tests." for name in changed]
        else:
            doubts += [f"The code changes {name}, and leaves it so." for name in changed]
        notes += [
            f"What you added to {file} was kept: {', '.join(names)}."
            for file, names in self.load.added.items()
        ]
        notes[:0] = self._answers.notes()
        has_excuse = bool(changed) or self._paths.has_more_to_tell
        unsure = self._substitution.doubts
        self._send(Finished(findings, notes, histories, flags, doubts, steps, has_excuse, unsure))

    def _doubts(self) -> Iterator[str]:
        """What went otherwise than on the student's machine, though no statement failed."""
        yield from self._shell.ignored
        if self._done_without:
            packages = ", ".join(sorted(self._done_without))
            yield f"The code went on without {packages}, which is not installed here."
        hidden = {name for name in _OFTEN_REUSED if not callable(self._namespace.get(name, len))}
        uses = uses_of(self._answers.settle().values(), self.sources) if hidden else []
        for name in sorted(hidden & {use.name for use in uses}):
            yield f"An answer uses {name}, which top-level code has turned into a variable."
        if any(type(value) is Blank for run in self._runs for value in run.namespace.values()):
            yield "A plotting package is not installed here, so its plots were not drawn."

    def _close_figures(self, after_each_cell: bool) -> None:
        self._figures.live = not after_each_cell

    def _announce(self, statement: Statement) -> None:
        if self._loading:
            self._send(Starting(statement.key, statement.place))


def _where(problem: Problem) -> str:
    assert problem.place
    return str(Place(*problem.place))


def write_file(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except (OSError, ValueError):
        pass  # a name that this disk refuses: code that needs the file will say so
