"""A real `autograder serve`, and a class for it."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager

from small_course import RIGHT, SQUARES

SETTINGS = """
[manual.why]
points = 3
prompt = "Why is $2x$ the double?"
rubric = [{text = "Says that it adds", points = 2}, {text = "Gives an example", points = 1}]
"""
SCRIPT = "<img src=x onerror=document.title='ran'><script>document.title='ran'</script>"
SVG = "<svg onload=\"document.title='ran'\"></svg> [link](javascript:document.title='ran')"


def answer(code, text):
    output = {
        "output_type": "display_data",
        "metadata": {},
        "data": {"image/svg+xml": SVG, "text/plain": SCRIPT},
    }
    cells = [
        {"cell_type": "code", "metadata": {}, "source": code, "outputs": [output], "execution_count": 1},
        {"cell_type": "markdown", "metadata": {}, "source": f"**Answer (why):**\n\n{text}"},
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 2, "metadata": {}, "cells": cells}).encode()


CLASS = {
    "antann_11_9001_hw.ipynb": answer(RIGHT, "It is $x + x$."),
    "beebob_12_9002_hw.ipynb": answer(SQUARES, "It is $x + x$."),
    "codcy_13_9003_hw.ipynb": answer(SQUARES.replace("x * x", "x**2"), "Twice as much, as 4 is for 2."),
    f"doedee_14_9004_{SCRIPT.split('><')[0]}>.ipynb": answer(SQUARES + "# dee\n", f"Look: {SCRIPT} {SVG}"),
    "elkeve_15_9005_hw.ipynb": answer("import os\n" + RIGHT.replace("return 2 * x", "os._exit(1)"), ""),
}


@contextmanager
def serving(course, environment=None):
    """Gives the server's process and its sign-in link."""
    command = [sys.executable, "-m", "autograder", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=course, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(60)
