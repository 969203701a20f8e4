"""Stands in for plotting packages that are not installed: a plot is never what is graded."""

from collections.abc import Iterator
from typing import Any

import numpy as np

PLOTTING_PACKAGES = {"matplotlib", "mpl_toolkits", "pylab", "seaborn"}


class Blank:
    """Accepts whatever is done to it."""

    __all__ = ()

    def __getattr__(self, name: str) -> "Blank":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "Blank":
        return self

    def __getitem__(self, key: Any) -> "Blank":
        return self

    def __setitem__(self, key: Any, value: Any) -> None:
        pass

    def __iter__(self) -> Iterator["Blank"]:
        yield self

    def __enter__(self) -> "Blank":
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def subplots(self, nrows: int = 1, ncols: int = 1, *, squeeze: bool = True, **options: Any) -> Any:
        axes = np.full((nrows, ncols), None)
        axes.fill(self)
        return self, axes.squeeze()[()] if squeeze else axes

    def hist(self, *args: Any, **kwargs: Any) -> Any:
        return self, self, self
