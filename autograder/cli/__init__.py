"""The `autograder` command. Its modules only parse and call. They import late, to start fast."""

import sys

import typer

from autograder.cli.check import check
from autograder.cli.doctor import doctor
from autograder.cli.export import export
from autograder.cli.grade import grade
from autograder.cli.new import new
from autograder.cli.release import release
from autograder.cli.show import show
from autograder.cli.submit import submit
from autograder.cli.verify import verify
from autograder.errors import AutograderError
from autograder.text import printable

app = typer.Typer(
    help="Grade machine-learning homework.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(new)
app.command()(verify)
app.command()(release)
app.command()(check)
app.command()(submit)
app.command()(grade)
app.command()(show)
app.command()(export)
app.command()(doctor)


def main() -> None:
    try:
        app(prog_name="autograder")
    except AutograderError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
