"""Makes paths that were written on the student's machine lead to the same files here."""

import ast
import filecmp
import glob
import os
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from autograder.runner.reads import GLOB, PROBE, READ, is_error_awaited, prepare, prepare_glob, reroute
from autograder.runner.sources import Sources
from autograder.submission.syntax import DEFINITIONS
from autograder.submission.walking import statements_in, strings_and_calls

_ELSEWHERE = re.compile(r"[A-Za-z]:[\\/]|~/|/(?:content|Users|home|kaggle|mnt|gdrive)/|\.\.[\\/]|g?drive/My")
_OWN_FOLDER = re.compile(r"(?:My ?Drive|Users|/home)[\\/](?:.*[\\/])?[^.\\/]*$")
_FILE_NAME = re.compile(r"[\w-]+\.[a-zA-Z]\w{1,6}")
_MOST_MOVES = 10  # that are reported
_CODE = (".py", ".ipynb")
_UPLOAD = re.compile(r"(?:google\.colab\.)?files\.upload")
_UPLOADER = "__autograder_upload__"  # the global that such a call is given
_NOT_A_READER = re.compile(r"to_|save|dump|write|split|replace|[lr]?strip|(?:start|end)swith|rm|remove|print")


class Paths:
    """Finds the paths that name one of the submission's files, though not in this disk's way.

    A string constant is put right before its statement runs, whatever takes it. A path that is built from
    parts is put right as it is read.

    Code that tests a path, searches for one or reads under `try` may have its own way to go on, such as to
    make a cache that has the data's name. It is told of a file elsewhere only with `tells_all`.
    """

    def __init__(self, sources: Sources, home: Path, cells: Sequence[str], *, tells_all: bool) -> None:
        self.has_more_to_tell = False  # whether `tells_all` may make a difference
        self._tells_all = tells_all
        self.moved: dict[str, str] = {}  # the paths from another machine, and what was taken for them
        self._sources, self._folder, self._home = sources, sources.folder, home
        self._code = "\n".join(cells)
        self._may_upload = "files.upload(" in self._code
        self._may_have_new_files = False
        self._hooks = {
            READ: partial(prepare, self._instead_of),
            PROBE: partial(prepare, partial(self._instead_of, is_probe=True)),
            GLOB: partial(prepare_glob, self._folder_to_search),
        }

    def localise(self, statement: ast.AST, namespace: dict[str, Any]) -> None:
        self._may_have_new_files = True
        strings, calls = strings_and_calls(statement)
        for node, parent in strings:
            if len(text := str(node.value)) < 300:
                node.value = self._local(text, node, parent) or text
        for call in calls:
            if self._may_upload and _UPLOAD.fullmatch(ast.unparse(call.func)):
                call.func = ast.copy_location(ast.Name(_UPLOADER, ast.Load()), call)
                namespace[_UPLOADER] = self._upload
            elif hook := reroute(call, _function_name(call)):
                namespace[hook] = self._hooks[hook]
                if isinstance(statement, DEFINITIONS):  # it may run only in a test, too late to say so
                    has_try = any(isinstance(node, ast.Try) for node in statements_in([statement]))
                    self.has_more_to_tell |= hook != READ or has_try

    def _instead_of(self, text: str, reader: Any, *, is_probe: bool = False) -> Path | None:
        """The file to read, if the one that is asked for is missing."""
        if len(text) > 1000 or text.isidentifier() or "://" in text or not self._is_librarys(reader):
            return None
        if _exists(text) or _exists(os.path.expanduser(text)):  # noqa: PTH111 - `Path`'s raises
            return None
        self._notice_new_files()
        if (path := self._meant_by(text)) is None:
            return None
        is_elsewhere = _parts(os.path.relpath(path)) != _parts(os.path.normpath(text))
        if is_probe or (is_elsewhere and is_error_awaited(self._sources)):
            return self._if_all_is_told(text, path)
        self._note_move(text, path)
        return path

    def _folder_to_search(self, text: str, pattern: str) -> Path | None:
        """The one folder with a match, in place of one that is missing, or of the student's own with none."""

        def has_match(folder: Path) -> bool:
            return any(glob.iglob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207 - takes any pattern

        if _exists(text or ".") and (not self._home.samefile(text or ".") or has_match(self._home)):
            return None
        self._notice_new_files()
        folders = [self._folder, *(one for same in self._by_name.values() for one in same if one.is_dir())]
        best = self._closest(text, filter(has_match, folders))
        if pattern.startswith("**"):
            best = [one for one in best if one.parent not in best]
        return self._if_all_is_told(text + pattern, best[0]) if len(best) == 1 else None

    def _if_all_is_told(self, text: str, path: Path) -> Path | None:
        if not self._tells_all:
            self.has_more_to_tell = True
            return None
        self._note_move(text, path)
        return path

    def _notice_new_files(self) -> None:
        if self._may_have_new_files:  # listed once a statement, as a loop may read thousands
            self._may_have_new_files = False
            vars(self).pop("_by_name", None)

    def _is_librarys(self, function: Any) -> bool:
        """The student's own function, or the reference's in its place, may yet add a folder to a name."""
        module = str(getattr(function, "__module__", ""))
        file = getattr(sys.modules.get(module), "__file__", None) or ""
        return not module.startswith("autograder.") and not self._sources.owns_code(file)

    def _meant_by(self, text: str) -> Path | None:
        """The one file or folder of that name. Of several that differ, the one whose folders match best."""
        if not (best := self._closest(text, self._by_name.get(_parts(text)[0], ()))):
            return None
        first, *others = best
        with suppress(OSError):
            if all(filecmp.cmp(first, other, shallow=False) for other in others):
                return first
        return None

    def _closest(self, text: str, paths: Iterable[Path]) -> list[Path]:
        """Those that end in the most of the same names."""
        parts = _parts(text)
        matches = defaultdict(list)
        for path in paths:
            own = _parts(path.relative_to(self._folder).as_posix())
            matches[sum(takewhile(bool, map(str.__eq__, parts, own)))].append(path)
        return matches[max(matches, default=0)]

    def _upload(self, *_: object, **__: object) -> dict[str, bytes]:
        """Colab's `files.upload()` gives the data files that the code names, or else the only one."""
        files = [one for one, *twins in self._by_name.values() if not twins and one.is_file()]
        files = [one for one in files if _FILE_NAME.fullmatch(one.name) and one.suffix not in _CODE]
        files = [one for one in files if one.name in self._code] or files
        if not files or (len(files) > 1 and files[0].name not in self._code):
            raise FileNotFoundError("the code does not say which file was uploaded")
        for file in files:
            if not _exists(file.name):
                shutil.copyfile(file, file.name, follow_symlinks=False)  # shared data stays a link
                self._note_move(file.name, file)
        return {file.name: file.read_bytes() for file in files}

    def _note_move(self, text: str, path: Path) -> None:
        if Path(text).is_relative_to(self._folder.parent):  # whose name differs from run to run
            text = self._from_home(text)
        if len(self.moved) < _MOST_MOVES:
            self.moved[text] = self._from_home(path)

    def _from_home(self, path: str | Path) -> str:
        return Path(os.path.relpath(path, self._home)).as_posix()

    def _local(self, text: str, node: ast.Constant, parent: ast.AST) -> str:
        if ("\\" not in text and "/" not in text) or not text.isprintable() or "://" in text:
            return ""
        if _ELSEWHERE.match(text) and _is_start_of_read_path(node, parent) and not _exists(text):
            return self._found_here(
                text, may_be_folder=_function_name(parent) in ("", "chdir", "Path", "join")
            )
        return self._respelt(text)

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        """The files and folders, by name in lower case."""
        found = defaultdict(list)
        for parent, folders, files in os.walk(self._folder):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in folders + files:
                found[name.lower()].append(Path(parent, name))
        return dict(found)

    def _respelt(self, text: str) -> str:
        """With Windows' backslashes or its letter case put right. It may be a part, such as `data\\`."""
        *folders, last = re.split(r"[\\/]+", text)
        if "\\" not in text and (not _FILE_NAME.fullmatch(last) or _exists(text)):
            return ""
        named = [name for name in folders if name.strip(".")]
        is_file = "." in last.strip(".") and last.lower() in self._by_name
        if not (named or is_file) or not all(name.lower() in self._by_name for name in named):
            return ""
        return "/".join(map(self._spelling, [*folders, last]))

    def _spelling(self, name: str) -> str:
        known = [path.name for path in self._by_name.get(name.lower(), ())]
        return known[0] if known and name not in known else name

    def _found_here(self, text: str, *, may_be_folder: bool) -> str:
        """`data/x.csv` for `/content/drive/MyDrive/x.csv`, if there is no other `x.csv`."""
        is_home = may_be_folder and _parts(text)[0] not in self._by_name and _OWN_FOLDER.search(text)
        if not (path := self._home if is_home else self._meant_by(text)):
            return self._respelt(text)
        self._note_move(text, path)
        return path.as_posix() + ("/" if text.endswith(("/", "\\")) else "")


def _parts(text: str) -> list[str]:
    """In lower case, and from the last to the first."""
    return text.lower().replace("\\", "/").rstrip("/").split("/")[::-1]


def _exists(path: str) -> bool:
    return "\0" not in path and os.access(path, os.F_OK)


def _function_name(node: ast.AST) -> str:
    return getattr(node.func, "attr", getattr(node.func, "id", "?")) if isinstance(node, ast.Call) else ""


def _is_start_of_read_path(node: ast.Constant, parent: ast.AST) -> bool:
    match parent:
        case ast.BinOp(left=first):
            return node is first
        case ast.JoinedStr([first, *_]):
            return node is first and str(node.value).endswith(("/", "\\"))
        case ast.Call(args=[_, ast.Constant(str(mode)), *_]) if _function_name(parent) == "open":
            return mode.startswith("r")
        case ast.Call(args=[first, *_]):
            return node is first and not _NOT_A_READER.match(_function_name(parent))
    return isinstance(parent, ast.Assign | ast.AnnAssign | ast.keyword | ast.arguments)
