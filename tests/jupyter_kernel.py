"""A real Jupyter kernel for tests."""

import os
import re
from contextlib import contextmanager
from unittest.mock import patch

from jupyter_client.manager import start_new_kernel


@contextmanager
def running_kernel(folder):
    """Gives a function that runs a cell and returns what it shows, and has the method `interrupt`."""
    # Whatever a set-up cell does, it must not install into the environment that runs these tests.
    environment = {**os.environ, "PIP_DRY_RUN": "1"}
    manager, client = start_new_kernel(kernel_name="python3", cwd=str(folder), env=environment)

    def run(code, on_output=lambda text: None, cell_id=None):
        shown = []

        def collect(message):
            content = message["content"]
            shown.append(content.get("text", content.get("ename", "")))
            on_output(shown[-1])

        with patch.dict(client.session.metadata, {"cellId": cell_id}):  # as JupyterLab sends it
            client.execute_interactive(code, output_hook=collect, timeout=120)
        return re.sub(r"\x1b\[[\d;]*m", "", "".join(shown))

    run.interrupt = manager.interrupt_kernel
    try:
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
