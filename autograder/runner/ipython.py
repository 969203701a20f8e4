"""IPython's own shell, which is built only for a notebook that needs it, as that takes time."""

import builtins
import sys
from typing import Any

import IPython
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

_instance, _get_ipython = InteractiveShell.instance, IPython.get_ipython


def real_shell() -> Any:
    """It works on the notebook's variables. Left to itself, it would put a new `__main__` in their place."""
    main = sys.modules["__main__"]
    if not (InteractiveShell.initialized() and _instance().user_module is main):
        InteractiveShell.clear_instance()
        variables, built_in = dict(vars(main)), dict(vars(builtins))
        _instance(user_module=main, config=Config({"HistoryManager": {"enabled": False}}))
        vars(main).update(variables)
        vars(builtins).update(built_in)
    return _instance()


def answer_for_ipython() -> None:
    """Libraries get the real shell if they insist on one. The notebook's own code always gets ours."""

    def get_ipython() -> Any:
        is_library = "-packages" in sys._getframe(1).f_code.co_filename
        return _get_ipython() if is_library else vars(builtins)["get_ipython"]()

    vars(IPython).update(get_ipython=get_ipython)
    InteractiveShell.instance = real_shell  # type: ignore[method-assign]
