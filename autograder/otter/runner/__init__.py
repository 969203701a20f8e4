"""Runs a submission and otter's tests together, inside the sandbox."""
