"""The first code cell of a starter notebook, which installs the checker that came with the assignment."""

import json

from autograder.authoring.new import TEMPLATE
from autograder.authoring.release.wheel import pip_arguments, wheel_name, wheel_version
from autograder.environment import DISTRIBUTION, PACKAGE

# It holds no `%pip` line, or every check of the saved notebook would have to import IPython to read it.
_SOURCE = """\
# Run this cell first. On Colab it asks for {name}.zip, as you downloaded it.
import importlib.metadata
import importlib.util
import os
import shutil
import sys

if "AUTOGRADER_RUNNER" not in os.environ:  # grading needs no set-up
    _wheel = "{wheel}"
    if "google.colab" in sys.modules and not all(map(os.path.exists, ["{name}.ipynb", _wheel])):
        if not os.path.exists("{name}/" + _wheel):
            shutil.unpack_archive(next(iter(sys.modules["google.colab"].files.upload())))
        os.chdir("{name}")
    _installed = importlib.metadata.distributions(name="{distribution}")
    _is_ready = any(each.version == "{version}" for each in _installed)
    if _found := importlib.util.find_spec("autograder"):  # the staff's own installation stays
        _is_ready |= os.path.isdir(os.path.dirname(_found.origin or "") + "/{staff_only}")
    if not _is_ready or not all(map(importlib.util.find_spec, {modules})):
        get_ipython().run_line_magic("pip", "install --quiet {requirements}")
        importlib.invalidate_caches()
    if globals().get("_imported") != _wheel:  # this kernel may hold another assignment's checker
        for _module in [each for each in sys.modules if each.partition(".")[0] == "autograder"]:
            del sys.modules[_module]
        _imported = _wheel

from autograder import check"""


def set_up_source(name: str, packages: list[str]) -> str:
    """`packages` are those that the assignment needs besides the checker, as they are imported."""
    return _SOURCE.format(
        name=name,
        distribution=DISTRIBUTION,
        wheel=wheel_name(),
        version=wheel_version(),
        modules=json.dumps(packages),
        staff_only=(TEMPLATE / "notebook").relative_to(PACKAGE).as_posix(),  # no checker holds the templates
        requirements=pip_arguments(packages),
    )
