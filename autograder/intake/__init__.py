"""Turns what a TA downloaded into students and their attempts."""

from autograder.intake.download import read_download
from autograder.intake.names import Directory
from autograder.intake.submission import Attempt, Contents, Download, SetAside, Student, Unreadable

__all__ = [
    "Attempt",
    "Contents",
    "Directory",
    "Download",
    "SetAside",
    "Student",
    "Unreadable",
    "read_download",
]
