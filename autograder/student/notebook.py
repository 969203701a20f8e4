"""`check("rmse")` in a notebook."""

import os
import sys
from pathlib import Path

_SET_UP_IN = Path.cwd()  # a later cell may change folder
_IS_BEING_GRADED = "AUTOGRADER_RUNNER" in os.environ  # then a check must cost nothing, so imports are late

if not _IS_BEING_GRADED and "IPython" in sys.modules:
    from autograder.runner.live_figures import record_figures

    record_figures(sys.modules["IPython"].get_ipython())


def check(*questions: object, full: bool = False) -> None:
    """Run the public tests of these questions, or of all, on the notebook as it now stands.

    from autograder import check
    check("rmse")
    check("rmse", full=True)  # shows long inputs and results whole
    """
    if _IS_BEING_GRADED:
        return
    from autograder.student.live_check import check_namespace

    check_namespace(sys._getframe(1).f_globals, questions, _SET_UP_IN, full=full)
