"""Turns what a TA downloaded into students and their attempts."""

from autograder.intake.download import read_download
from autograder.intake.found import Contents, Delivery, Download, Sender, SetAside
from autograder.intake.names import Directory

__all__ = [
    "Contents",
    "Delivery",
    "Directory",
    "Download",
    "Sender",
    "SetAside",
    "read_download",
]
