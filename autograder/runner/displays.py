"""IPython's display calls, where there is no page. Without a kernel, IPython's own give no handle."""

import sys
from typing import Any

from autograder.runner import figures
from autograder.runner.figure_copies import note_shown

_HOMES = ("IPython.display", "IPython.core.display", "IPython.core.display_functions")
_IDLE = ("publish_display_data", "set_matplotlib_formats")


class DisplayHandle:
    def __init__(self, display_id: object) -> None:
        self.display_id = f"display-{id(self)}" if display_id is True else display_id

    def display(self, obj: Any, **options: Any) -> None:
        display(obj, **options)

    def update(self, obj: Any, **options: Any) -> None:
        display(obj, update=True)


def display(*values: Any, display_id: object = None, **options: Any) -> DisplayHandle | None:
    """An update prints nothing, as it takes no room on a page: a loop of them may pass the output limit."""
    note_shown(*values)
    if not options.get("update"):
        print(*values)
    return DisplayHandle(display_id) if display_id else None


def replace_displays() -> None:
    """Call once IPython is imported. Each name goes wherever some version of IPython has it."""
    for module in filter(None, map(sys.modules.get, _HOMES)):
        vars(module).update(dict.fromkeys(_IDLE, lambda *values, **options: None))
        vars(module).update(display=display, clear_output=lambda wait=False: figures.current().note_erased())
