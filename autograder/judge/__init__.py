"""Runs an assignment's tests against student code in another process, and gives verdicts."""
