"""Forks each process from a warm one, and confines it."""
