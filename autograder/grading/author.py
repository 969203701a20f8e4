"""Who is recorded as having given a command."""

import getpass
import os


def current_author() -> str:
    try:
        return os.environ.get("AUTOGRADER_AUTHOR") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "staff"
