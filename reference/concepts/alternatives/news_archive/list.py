"""A list of one letter."""

news_archive = ["b"]
