"""`python -m autograder.gradescope prepare|grade ROOT`, as `setup.sh` and `run_autograder` call it."""

import sys
from pathlib import Path

from autograder.errors import AutograderError
from autograder.gradescope.layout import Layout
from autograder.gradescope.run import grade, prepare
from autograder.text import printable

if __name__ == "__main__":
    _, step, root = sys.argv
    try:
        {"prepare": prepare, "grade": grade}[step](Layout(Path(root).resolve()))
    except AutograderError as error:
        sys.exit(f"error: {printable(str(error))}")
