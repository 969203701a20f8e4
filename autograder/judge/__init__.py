"""Runs an assignment's tests against student code in another process, and gives verdicts."""

from autograder.judge.namespace import judge_namespace
from autograder.judge.panel import Panel
from autograder.judge.work import Grader, Work, reference_work

__all__ = ["Grader", "Panel", "Work", "judge_namespace", "reference_work"]
