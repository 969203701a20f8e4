"""What tests can ask of a notebook besides its answers: figures, files, and to replace a name."""

import io
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from autograder.runner.figure_artists import Fields
from autograder.runner.figure_data import figures_in
from autograder.runner.figures import Figures
from autograder.runner.replacements import Replacement

_MOST_PICTURES = 20  # of one cell
_LONGEST_SIDE = 1400  # of a picture, in pixels


class Outputs:
    """Tests reach this as `student._autograder_outputs`, in a runner and under plain pytest alike."""

    def __init__(self, figures: Figures, *folders: Path, namespace: dict[str, Any] | None = None) -> None:
        self._figures, self._folders, self._namespace = figures, folders, namespace

    def replacing(self, name: str, *value: Any) -> Replacement:
        return Replacement(self._namespace or vars(sys.modules["__main__"]), name, value)

    def figures_of_question(self, question: str) -> list[Fields]:
        return figures_in(self._figures.of_question(question))

    def figures_of(self, value: Any) -> list[Fields]:
        return figures_in(value)

    def figures_drawn_by(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> list[Fields]:
        """The figures that a call makes, returns, or draws on the Axes that it is given."""
        self._figures.take_new()
        try:
            result = function(*args, **kwargs)
        finally:
            new = self._figures.take_new()
        return figures_in([new, result, args, list(kwargs.values())])

    def stepping(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Callable[[], list[Any]]:
        """Calls a generator function, and gives a function that returns its next item in a list, or []."""
        items = iter(function(*args, **kwargs))
        return lambda: list(islice(items, 1))

    def file(self, name: str) -> bytes | None:
        paths = [folder / name for folder in self._folders]
        return next((path.read_bytes() for path in paths if path.is_file()), None)

    def pictures(self, cell: int) -> list[bytes]:
        pictures, figures = [], self._figures.of_cell(cell)
        del figures[_MOST_PICTURES - 1 : -1]  # the last frame of an animation is its result
        for figure in figures:
            with suppress(Exception):  # a title with broken mathematics, say
                picture = io.BytesIO()
                dpi = min(100, _LONGEST_SIDE / max(figure.get_size_inches()))
                # "tight" draws it twice, which only a figure that lays itself out needs.
                is_laid_out = figure.get_layout_engine() is None and dpi == figure.dpi
                box = figure.get_tightbbox().padded(0.1) if is_laid_out else "tight"
                figure.savefig(picture, format="png", dpi=dpi, bbox_inches=box)
                pictures.append(picture.getvalue())
        return pictures
