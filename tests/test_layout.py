"""What the package promises of its own shape."""

import ast
import tomllib
from collections import defaultdict

from support import ROOT, autograder


def test_one_class_to_a_name():
    homes = defaultdict(list)
    for path in (ROOT / "autograder").rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(path.relative_to(ROOT).as_posix())
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_the_command_gives_the_version_that_the_changelog_begins_with():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    assert autograder("--version").stdout == f"autograder {version}\n"
    assert (ROOT / "CHANGELOG.md").read_text(encoding="utf-8").startswith(f"# Changelog\n\n## {version}\n")
