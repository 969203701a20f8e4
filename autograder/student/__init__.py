"""A student's tools, which run in a released folder on any operating system: check and submit."""
