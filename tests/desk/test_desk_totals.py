"""Grades leave the desk for an LMS that has another total than ours."""

import os
import re
import time

import httpx
import pytest
from canvas.canvas_stand_in import TOKEN, running_canvas
from running_desk import serving
from small_course import RIGHT, write_assignment
from support import autograder

GRADEBOOK = "Student,ID,Section,Tiny (7)\n    Points Possible,,,14\nAnn Änt,11,A,\n".encode("cp1252")
CHOICES = pytest.mark.parametrize(("scale", "grade"), [("--scale", 14), ("--no-scale", 7)])


@pytest.fixture(scope="module")
def canvas():
    with running_canvas() as canvas:
        canvas.assignment["points_possible"] = 14
        canvas.enrol(11, "Ann Änt")
        canvas.submit(11, "2026-03-04T10:00:00Z", RIGHT)
        yield canvas


@pytest.fixture(scope="module")
def desk(canvas, tmp_path_factory):
    course = tmp_path_factory.mktemp("totals")
    environment = os.environ | {"CANVAS_URL": canvas.url, "CANVAS_TOKEN": TOKEN}
    options = "--out", course / "out/tiny", "--url", f"{canvas.url}/courses/1/assignments/2", "--grade"
    autograder("canvas", "pull", write_assignment(course), *options, env=environment)
    with serving(course, environment) as (_, link):
        client = httpx.Client(base_url=link.partition("/sign-in")[0], follow_redirects=True, timeout=60)
        client.get(link)
        yield client


def finished(desk, path, **form):
    desk.post(f"/a/tiny/{path}", **form).raise_for_status()
    while "Marking can go on meanwhile" in (page := desk.get("/a/tiny").text):
        time.sleep(0.1)
    return page


@CHOICES
def test_an_export_is_converted_or_not(desk, scale, grade):
    form = {"scale": scale, "encoding": "cp1252"}
    page = finished(desk, "export", data=form, files={"gradebook": ("gradebook.csv", GRADEBOOK)})
    assert f'<option value="{scale}">' in page
    assert desk.get("/a/tiny/upload/canvas-grades.csv").text.split()[-1].endswith(f",{grade}")


@CHOICES
def test_a_push_is_converted_as_it_was_shown(desk, canvas, scale, grade):
    assert "is out of 14 in Canvas" in finished(desk, "canvas", data={"do": "plan"})
    page = finished(desk, "canvas", data={"do": "plan", "scale": scale})
    hidden = dict(re.findall(r'type="hidden" name="(plan|scale)" value="([^"]*)"', page))
    finished(desk, "canvas", data={"do": "push", **hidden})
    assert canvas.score(11) == grade
