"""Stands in for tqdm where it is not installed, or would need a browser: a bar is never what is graded."""

import importlib
from collections.abc import Iterable, Iterator, Sequence
from types import ModuleType
from typing import Any

_WIDGETS = {"notebook", "tqdm_notebook", "tnrange"}


class SilentBar:
    def __init__(
        self, iterable: Iterable[Any] = (), desc: str = "", total: int | None = None, **options: Any
    ) -> None:
        self.iterable, self.desc, self.total, self.n = iterable, desc, total, 0

    def __iter__(self) -> Iterator[Any]:
        for item in self.iterable:
            yield item
            self.n += 1

    def __len__(self) -> int:
        return len(self.iterable) if self.total is None else self.total  # type: ignore[arg-type]

    def __bool__(self) -> bool:
        return True

    def __enter__(self) -> "SilentBar":
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def update(self, n: int = 1) -> None:
        self.n += n

    def _ignore(self, *args: Any, **options: Any) -> None:
        pass

    close = clear = refresh = reset = display = unpause = _ignore
    set_description = set_description_str = set_postfix = set_postfix_str = _ignore

    @staticmethod
    def write(text: str, **options: Any) -> None:
        print(text)

    @staticmethod
    def pandas(**options: Any) -> None:
        pandas = importlib.import_module("pandas")
        groups = pandas.api.typing
        for kind in (pandas.DataFrame, pandas.Series, groups.DataFrameGroupBy, groups.SeriesGroupBy):
            kind.progress_apply = kind.apply
        pandas.Series.progress_map = pandas.Series.map


def progress_bars(module: str, names: Sequence[str], is_installed: bool) -> ModuleType | None:
    """What `from module import names` should give, or None for tqdm itself."""
    if is_installed and not _WIDGETS & {*module.split("."), *names}:
        return None
    bars = ModuleType("tqdm")
    vars(bars).update(dict.fromkeys(("tqdm", "auto", "autonotebook", "notebook", "std", "contrib"), bars))
    vars(bars).update(dict.fromkeys(("tqdm", "tqdm_notebook"), SilentBar))
    vars(bars).update(dict.fromkeys(("trange", "tnrange"), lambda *ends, **options: SilentBar(range(*ends))))
    vars(bars).update(tenumerate=lambda items, start=0, **options: enumerate(items, start))
    vars(bars).update(tzip=lambda *items, **options: zip(*items, strict=False))
    return bars
