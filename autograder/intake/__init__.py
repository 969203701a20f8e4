"""Turns what a TA downloaded into students and the work that each handed in."""

from autograder.intake.clock import Clock
from autograder.intake.download import read_download
from autograder.intake.found import Delivery, Download, FoundStudent, Student
from autograder.intake.names import Directory
from autograder.intake.roster import Roster, read_roster
from autograder.intake.unpacking import Contents, SetAside
from autograder.intake.worksheet import WorksheetRow

__all__ = [
    "Clock",
    "Contents",
    "Delivery",
    "Directory",
    "Download",
    "FoundStudent",
    "Roster",
    "SetAside",
    "Student",
    "WorksheetRow",
    "read_download",
    "read_roster",
]
