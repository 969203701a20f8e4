"""The released notebook in a real Jupyter kernel."""

import time

import nbformat
import pytest
from jupyter_kernel import running_kernel


@pytest.fixture
def kernel(download):
    with running_kernel(download) as run:
        yield run


def code_cells(folder):
    cells = nbformat.read(folder / "sampler.ipynb", as_version=4).cells
    return [cell.source for cell in cells if cell.cell_type == "code"]


def test_a_student_works_through_the_notebook(kernel, download):
    set_up, preamble, stub, check, *_ = code_cells(download)
    assert kernel(set_up) + kernel(preamble) + kernel(stub) == ""
    assert "not answered yet" in kernel(check)

    kernel("def spread(values):\n    return values[7]")
    shown = kernel(check)
    assert "spread([3, 9, 4])" in shown
    assert "return values[7]" in shown

    kernel("import pathlib\ndef spread(values):\n    pathlib.Path('looping').touch()\n    while True: pass")

    def interrupt_the_loop(_):
        while not (download / "looping").exists():
            time.sleep(0.05)
        if not (download / "stopped").exists():
            (download / "stopped").touch()
            kernel.interrupt()

    # The kernel's first messages announce that it is busy, before the cell has run.
    assert "KeyboardInterrupt" in kernel(check, interrupt_the_loop)

    kernel("def spread(values):\n    return np.ptp(values)")
    shown = kernel(check)
    assert "3 of 3 points" in shown
    assert "hold 4 more" in shown
    assert "The questions are: spread, Mean, kind" in kernel("check('spred')")
    assert "3 of 3 points" in kernel("os.chdir('..')\ncheck('spread')")


def test_on_colab_the_set_up_cell_asks_for_the_zip(kernel, download, sampler, tmp_path):
    """Colab's upload widget is stood in for: it saves the file, and returns its contents by name."""
    (tmp_path / "content").mkdir()
    kernel(f"""
import os, shutil, sys, types
os.chdir({str(tmp_path / "content")!r})
upload = lambda: {{shutil.copy({str(sampler / "out/sampler.zip")!r}, "sampler (1).zip"): b""}}
sys.modules["google.colab"] = types.SimpleNamespace(files=types.SimpleNamespace(upload=upload))
""")
    set_up = code_cells(download)[0]
    assert kernel(set_up) + kernel(set_up) == ""
    assert "pass  1 public test" in kernel("kind = 'classification'\ncheck('kind')")
