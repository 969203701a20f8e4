"""The letters joined by a word."""

remedies = "E and C"
