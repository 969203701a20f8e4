"""Talks to Canvas directly: pulls attempts into the ledger, and pushes grades and feedback back."""
