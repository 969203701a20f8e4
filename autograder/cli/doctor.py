"""`autograder doctor`."""

import click

from autograder.errors import HostError
from autograder.text import printable


@click.command()
def doctor() -> None:
    """Try the sandbox, and say which protections this machine gives."""
    from autograder.sandbox.process import WAY_OUT
    from autograder.sandbox.self_test.promises import try_promises

    findings = try_promises()
    print("Student code on this machine:")
    for promise, holds, detail in findings:
        print(f"  {'yes' if holds else 'NO':<4} {promise}")
        for line in detail.splitlines():
            print(f"         {printable(line)}")
    if not all(finding.holds for finding in findings):
        raise HostError(f"The sandbox does not keep all of its promises here.\n{WAY_OUT}")
    print("All hold: `autograder grade` can run here.")
