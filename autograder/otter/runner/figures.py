"""A matplotlib backend on which, as in a notebook, showing the figures closes them."""

from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg as FigureCanvas

__all__ = ["FigureCanvas", "show"]


def show(*args: object, **options: object) -> None:
    pyplot.close("all")
