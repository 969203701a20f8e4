"""The `autograder` command. Its modules only parse and call. They import late, to start fast."""

import sys
from typing import Any

import click

from autograder.cli.canvas import canvas
from autograder.cli.check import check
from autograder.cli.decide import decide
from autograder.cli.doctor import doctor
from autograder.cli.export import export
from autograder.cli.grade import grade
from autograder.cli.import_ import import_
from autograder.cli.new import new
from autograder.cli.release import release
from autograder.cli.serve import serve
from autograder.cli.show import show
from autograder.cli.submit import submit
from autograder.cli.term import term
from autograder.cli.verify import verify


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of a term's work

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(130)  # Click would give 1, which says that a test has failed


@click.group(
    cls=_Commands,
    commands=[
        new,
        import_,
        verify,
        release,
        check,
        submit,
        grade,
        show,
        decide,
        export,
        serve,
        canvas,
        term,
        doctor,
    ],
)
@click.version_option(package_name="ml-autograder", message="autograder %(version)s")
def app() -> None:
    """Grade machine-learning homework."""
