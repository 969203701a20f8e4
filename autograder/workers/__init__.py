"""Runs judges side by side, each in a process of its own. It knows neither pytest nor otter."""
