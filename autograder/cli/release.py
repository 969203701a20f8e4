"""`autograder release`."""

import sys
from pathlib import Path

import click

from autograder.cli.parameters import PATH, jobs
from autograder.cli.verify import refuse_both, strict


@click.command()
@click.argument("assignment", type=PATH, help="A folder such as assignments/NAME.")
@click.option("--out", type=PATH, required=True, help="Where to write the folder NAME and NAME.zip.")
@click.option("--quick", is_flag=True, help="Skip the mutants.")
@strict
@jobs
@click.option("--gradescope", is_flag=True, help="Write Gradescope's autograder zip instead. Staff only.")
@click.option("--draft", is_flag=True, help="Only write the starters to NAME-draft, unverified, to look at.")
def release(
    assignment: Path, out: Path, quick: bool, strict: bool, jobs: int | None, gradescope: bool, draft: bool
) -> None:
    """Verify an assignment, then write what students get."""
    from autograder.authoring.draft import write_draft
    from autograder.authoring.release.release import require_room, write_release
    from autograder.authoring.verify.report import render_verification
    from autograder.authoring.verify.verify import verify
    from autograder.course import load_assignment
    from autograder.gradescope import bundle
    from autograder.reports.terminal import print_line

    refuse_both(quick, strict)
    loaded = load_assignment(assignment)
    if draft:
        print_line("\n".join(map(str, write_draft(loaded, out))))
        print_line("This draft is not verified, and may hold solutions. Keep it from students.")
        return
    require_room(loaded, out)
    bundle.require_apart(out, for_gradescope=gradescope)
    verification = verify(loaded, jobs=jobs, mutate=not quick, seal=not gradescope)
    print_line(render_verification(verification, strict=strict))
    if not verification.is_fit(strict=strict):
        print_line("Nothing was written. To look at the starters all the same, add --draft.")
        sys.exit(1)
    if gradescope:
        print_line(bundle.advice(loaded, bundle.write_bundle(loaded, out)))
        return
    written = write_release(loaded, verification.files, out)
    if written.set_aside:
        print_line(
            f"The earlier release had been edited. It is now {written.set_aside}: keep that from students."
        )
    print_line(f"Give students {written.archive}. The same files are in {written.folder}.")
