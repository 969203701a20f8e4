"""The kinds of argument and option that the commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)

graded_folder = click.option("--out", type=PATH, default=".", help="The folder that `grade` wrote.")
jobs = click.option(
    "--jobs", type=click.IntRange(min=1), help="Grade this many at once. By default, one a core."
)
