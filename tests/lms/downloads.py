"""Builds downloads, and reads them back as plain data."""

import io
import zipfile

from support import write_files

from autograder.errors import Unreadable
from autograder.intake import read_download, read_roster


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """From {name or ZipInfo: content}, or a list of such pairs."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            archive.writestr(name, content)
    return buffer.getvalue()


class Intake:
    """All that intake makes of some files, laid out as a folder or as one zip."""

    def __init__(self, place, files, roster=None, packed=False, **options):
        path = place / ("download.zip" if packed else "download")
        write_files(place, {path.name: zipped(files)}) if packed else write_files(path, files)
        if roster is not None:
            roster = read_roster(write_files(place, {"roster.csv": roster}) / "roster.csv")
        with read_download(path, roster, **options) as download:
            self.format, self.flags = download.format, download.flags
            self.set_aside = {item.path: item.reason for item in download.set_aside}
            self.found = {found.student.key: found for found in download.students}
            self.students = {key: found.student for key, found in self.found.items()}
            self.deliveries = {key: found.deliveries for key, found in self.found.items()}
            self.contents = {key: list(map(_read, theirs)) for key, theirs in self.deliveries.items()}
        assert len(self.students) == len(download.students)

    @property
    def files(self):
        """For each student, the names of each attempt's files."""
        return {key: [list(each.files) for each in attempts] for key, attempts in self.contents.items()}

    @property
    def flagged(self):
        return {
            key: said for key, found in self.found.items() if (said := " ".join(found.flags + found.doubts))
        }


def _read(attempt):
    try:
        return attempt.read()
    except Unreadable as error:
        return error
