"""Converts an otter master or an nbgrader source into an assignment with a master notebook."""
