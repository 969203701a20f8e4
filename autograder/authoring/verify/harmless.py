"""Code that a right answer may write differently, so that a mutant of it says nothing about the tests."""

import ast
import re

from autograder.course.syntax import called_name, only_shows

_SETTING = re.compile(
    r"lr|learning_rate|step_size|eta|momentum|epochs?|patience|batch_size|tol|eps|epsilon|seed|random_state"
    r"|n_jobs|n_init|n_estimators|verbose|strict|weight_scale|init_scale|hidden\w*|n_hidden"
    r"|(n|num|max)_?(epochs|iters?|iterations|steps)|iterations"
    r"|figsize|fontsize|dpi|linewidth|lw|markersize|rotation",
    re.IGNORECASE,
)
_SEEDS = {"default_rng", "seed", "manual_seed", "RandomState", "Random"}
_MANY = 30  # one more or fewer of so many rounds changes no result that a test should notice


def is_harmless(node: ast.AST) -> bool:
    """Docstrings, displays, the reference's checks on itself, and hyperparameters that only tune training."""
    match node:
        case ast.Assert() | ast.Expr():
            return isinstance(node, ast.Assert) or only_shows(node)
        case ast.keyword(arg=str(name), value=value):
            return _is_setting(name, value)
        case ast.Assign(targets=[ast.Name(id=name) | ast.Attribute(attr=name)], value=value):
            return _is_setting(name, value)
        case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)):
            return all(map(_is_setting, map(ast.unparse, names), values))
        case ast.Call(func=ast.Name(id="range"), args=[ast.Constant(value=int(count))]):
            return count >= _MANY
        case ast.Call(args=[ast.Constant()]):
            return called_name(node) in _SEEDS
    return False


def _is_setting(name: str, value: ast.expr) -> bool:
    is_number = not any(isinstance(node, ast.Name) for node in ast.walk(value))
    return is_number and bool(_SETTING.fullmatch(name.strip("_")))
