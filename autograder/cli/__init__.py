"""The `autograder` command. Its modules only parse and call. They import late, to start fast."""

from typing import Annotated

import typer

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

app = typer.Typer(
    help="Grade machine-learning homework.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        from autograder.environment import DISTRIBUTION

        print(f"autograder {version(DISTRIBUTION)}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


app.command()(new)
app.command("import")(import_)
app.command()(verify)
app.command()(release)
app.command()(check)
app.command()(submit)
app.command()(grade)
app.command()(show)
app.add_typer(decide, name="decide")
app.command()(export)
app.command()(serve)
app.add_typer(canvas, name="canvas")
app.command()(term)
app.command()(doctor)
