"""Makes paths that were written on the student's machine lead to the same files here."""

import ast
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from autograder.submission.walking import strings_in

_ELSEWHERE = re.compile(r"[A-Za-z]:[\\/]|~/|/(?:content|Users|home|kaggle|mnt|gdrive)/|\.\.[\\/]|g?drive/My")
_OWN_FOLDER = re.compile(r"(?:My ?Drive|Users|/home)[\\/](?:.*[\\/])?[^.\\/]*$")
_FILE_NAME = re.compile(r"[\w-]+\.[a-zA-Z]\w{1,6}")
_CODE = (".py", ".ipynb")
_UPLOAD = re.compile(r"(?:google\.colab\.)?files\.upload")
_NOT_A_READER = re.compile(r"to_|save|dump|write|split|replace|[lr]?strip|(?:start|end)swith|rm|remove|print")


class Paths:
    """Finds the string constants that name one of the submission's files, though not in this disk's way."""

    def __init__(self, folder: Path, home: Path, cells: Sequence[str]) -> None:
        self.moved: dict[str, str] = {}  # the paths from another machine, and what was taken for them
        self._folder, self._home, self._code = folder, home, "\n".join(cells)
        self._may_upload = "files.upload(" in self._code

    def localise(self, statement: ast.stmt) -> None:
        for node, parent in strings_in(statement):
            if len(text := str(node.value)) < 300:
                node.value = self._local(text, node, parent) or text
                if node.value == text and _names_data_file(text) and _is_start_of_read_path(node, parent):
                    self._provide(text, is_read=isinstance(parent, ast.Call))
        for call in ast.walk(statement) if self._may_upload else ():
            if isinstance(call, ast.Call) and _UPLOAD.fullmatch(ast.unparse(call.func)):
                self._upload(call)

    def _provide(self, text: str, *, is_read: bool = True) -> None:
        """A file that the student kept elsewhere is copied there, as the code may also write to that path."""
        paths = [] if _exists(text) else self._by_name.get(text.rpartition("/")[2].lower(), [])
        if len(paths) == 1:
            with suppress(OSError):
                Path(text).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(paths[0], text, follow_symlinks=False)  # shared data stays a link
                if is_read:  # or else it may be joined to the right folder later
                    self._note_move(text, paths[0])

    def _upload(self, call: ast.Call) -> None:
        """Colab's `files.upload()` gives the data files that the code names, or else the only one."""
        names = [one.name for one, *twins in self._by_name.values() if not twins and one.is_file()]
        names = list(filter(_names_data_file, names))
        names = [name for name in names if name in self._code] or (names if len(names) == 1 else [])
        for name in names:
            self._provide(name)
        if names:
            contents = f"{{name: __import__('pathlib').Path(name).read_bytes() for name in {names!r}}}"
            call.func = ast.parse(f"lambda *_, **__: {contents}", mode="eval").body
            for node in ast.walk(call.func):
                ast.copy_location(node, call)

    def _note_move(self, text: str, path: Path) -> None:
        self.moved[text] = Path(os.path.relpath(path, self._home)).as_posix()

    def _local(self, text: str, node: ast.Constant, parent: ast.AST) -> str:
        function = _function_name(parent)
        if "\\" not in text and "/" not in text:
            is_opened = function.startswith(("open", "read_", "load")) and _FILE_NAME.fullmatch(text)
            is_joined = function == "join" and ast.unparse(parent).startswith("os.path")
            return self._spelling(text) if (is_opened or is_joined) and not _exists(text) else ""
        if not text.isprintable() or "://" in text:
            return ""
        if _ELSEWHERE.match(text) and _is_start_of_read_path(node, parent) and not _exists(text):
            return self._found_here(text, may_be_folder=function in ("", "chdir", "Path", "join"))
        return self._respelt(text)

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        """The files and folders, by name in lower case."""
        found = defaultdict(list)
        for parent, folders, files in os.walk(self._folder, followlinks=True):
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
        paths = self._by_name.get(re.split(r"[\\/]", text.rstrip("\\/"))[-1].lower(), [])
        if not paths and may_be_folder and _OWN_FOLDER.search(text):
            paths = [self._home]
        if len(paths) != 1:
            return self._respelt(text)
        self._note_move(text, paths[0])
        return paths[0].as_posix() + ("/" if text.endswith(("/", "\\")) else "")


def _names_data_file(text: str) -> bool:
    """By a relative path that stays inside the current folder."""
    folders, slash, name = text.rpartition("/")
    if not _FILE_NAME.fullmatch(name) or name.endswith(_CODE) or not text.isprintable() or ":" in text:
        return False
    return not slash or {"", ".."}.isdisjoint(folders.split("/"))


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
