"""What libraries may expect of the Jupyter kernel that otter runs a notebook in."""

import builtins
import os
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import IPython.core.display_functions
import IPython.display

from autograder.runner.figures import Figures
from autograder.runner.ipython import answer_for_ipython
from autograder.runner.shell import Shell

# Agg by another name, so that a notebook which asks for Agg itself can be told apart.
_INLINE = "module://matplotlib.backends.backend_agg"


def pose_as_kernel() -> None:
    """Doctests compare text, which libraries write in another way when they see no kernel."""

    def idle(*values: object, display_id: object = None, **options: object) -> Any:
        return SimpleNamespace(display=idle, update=lambda *values, **options: None) if display_id else None

    # A kernel sends these to the page. Without one they would print.
    for module in (IPython.display, IPython.core.display_functions):
        vars(module).update(display=idle, clear_output=idle)
    # On import, pandas asks this how many columns to print.
    shell = Shell({}, Path(), idle, idle)
    vars(builtins).update(display=idle, get_ipython=lambda: shell)
    answer_for_ipython()
    draw_inline(True)


def draw_inline(is_inline: bool) -> None:
    os.environ["MPLBACKEND"] = name = _INLINE if is_inline else "agg"
    if matplotlib := sys.modules.get("matplotlib"):
        matplotlib.use(name)


class InlineFigures(Figures):
    """A kernel closes figures only while its own backend is set, and otter's tests may look at open ones."""

    def close_all(self) -> None:
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot and pyplot.get_backend().startswith(("module://", "inline")):
            super().close_all()
