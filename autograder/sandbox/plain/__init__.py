"""Starts each process as a new interpreter, on any system, with no confinement."""
