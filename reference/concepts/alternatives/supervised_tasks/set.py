"""A set, in mixed case."""

supervised_tasks = {"E", "a", "D"}
