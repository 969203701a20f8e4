"""Stands in for Gradescope: its folders under a temporary root, its metadata, and what it shows a student."""

import json
import os
import shutil
import subprocess
from zipfile import ZipFile

from support import write_files

DUE = "2026-03-05T23:59:00.000000-08:00"
EARLY = "2026-03-01T10:00:00.123456-08:00"


def metadata(created_at=EARLY, earlier=(), own_due=(DUE,)):
    """Each of `earlier` is a time, a score, and perhaps whether Gradescope failed."""
    dates = {"release_date": "2026-02-01T00:00:00.000000-08:00", "due_date": DUE, "late_due_date": None}
    return {
        "id": 123456,
        "created_at": created_at,
        "assignment": {**dates, "id": 1, "title": "Homework", "total_points": "10.0", "group_size": None},
        "submission_method": "upload",
        "users": [
            {
                "email": "sample@example.com",
                "id": 1,
                "name": "Sample",
                "assignment": {**dates, "due_date": due},
            }
            for due in own_due
        ],
        "previous_submissions": [
            {"submission_time": time, "score": score, "autograder_error": any(failed)}
            for time, score, *failed in earlier
        ],
    }


def seen_by_student(results):
    """Before grades are published. Gradescope shows the total unless it withholds some test."""
    default = results.get("visibility", "visible")
    tests = [test for test in results["tests"] if test.get("visibility", default) == "visible"]
    seen = {key: value for key, value in results.items() if key not in ("score", "tests")} | {"tests": tests}
    return seen if len(tests) < len(results["tests"]) else seen | {"score": results["score"]}


class Site:
    def __init__(self, root, bundle):
        self.root = root
        with ZipFile(bundle) as archive:
            for member in archive.infolist():
                os.chmod(archive.extract(member, root / "source"), member.external_attr >> 16 & 0o777)  # noqa: PTH101
        shutil.copy(root / "source/run_autograder", root)
        self.environment = {**os.environ, "AUTOGRADER_ROOT": str(root)}

    def start(self, files, about=None, **options):
        """The harness makes these folders afresh, open to all."""
        for name in ("submission", "results"):
            shutil.rmtree(self.root / name, ignore_errors=True)
            (self.root / name).mkdir()
            (self.root / name).chmod(0o777)
        write_files(self.root / "submission", files)
        about_path = self.root / "submission_metadata.json"
        about_path.write_text(json.dumps(about or metadata()))
        about_path.chmod(0o644)
        (self.root / "source").chmod(0o755)
        with (self.root / "results/stdout").open("w") as log:
            options = {"cwd": self.root, "env": self.environment, "stdout": log, "stderr": log, **options}
            return subprocess.Popen([self.root / "run_autograder"], **options)

    def finish(self, process):
        assert process.wait(600) == 0, self.log
        results = json.loads((self.root / "results/results.json").read_bytes())
        assert isinstance(results["score"], int | float)
        assert results["stdout_visibility"] == "hidden"
        assert results["test_output_format"] == results["test_name_format"] == "text"
        for test in results["tests"]:
            assert test.keys() <= {"name", "visibility", "output", "score", "max_score", "status"}
            assert test["visibility"] in ("visible", "after_published")
            assert test.get("status", "passed") in ("passed", "failed")
        return results

    def submit(self, files, about=None, **options):
        return self.finish(self.start(files, about, **options))

    @property
    def log(self):
        return (self.root / "results/stdout").read_text()
