"""The letters run together, backwards."""

regression_tasks = "cb"
