import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from autograder.sandbox import open_launcher
from autograder.sandbox.process import Confinement, Mode
from autograder.sandbox.self_test.promises import ENTRY

collect_ignore_glob = [] if sys.platform == "linux" else ["*.py"]


def _launcher(mode):
    with closing(open_launcher(ENTRY, Confinement(mode))) as launcher:
        yield launcher


@pytest.fixture(scope="module")
def confined():
    yield from _launcher(Mode.CONFINED)


@pytest.fixture(scope="module")
def unconfined():
    yield from _launcher(Mode.UNCONFINED)


@pytest.fixture
def open_folder():
    """Unlike `tmp_path`, within reach of other users."""
    folder = Path(tempfile.mkdtemp()).resolve()
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)
