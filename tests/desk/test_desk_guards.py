"""Who the desk lets in, what it refuses, and what survives a kill."""

import http.client
import re

import httpx
import pytest
from running_desk import CLASS, SETTINGS, serving
from small_course import write_assignment
from support import autograder, read_grades, write_files

MARK = "/a/tiny/mark"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guards")
    assignment = write_assignment(folder, settings=SETTINGS)
    autograder("grade", assignment, write_files(folder / "in", CLASS), "--out", folder / "out/tiny")
    return folder


def signed_in(link):
    client = httpx.Client(base_url=link.partition("/sign-in")[0], follow_redirects=True, timeout=60)
    assert client.get(link).status_code == 200
    return client


@pytest.fixture(scope="module")
def first(course):
    with serving(course) as (_, link):
        yield signed_in(link)


def form_of(page):
    fields = re.findall(r'type="hidden" name="(question|answer|seen|shown)" value="([^"]*)"', page.text)
    return dict(fields)


@pytest.mark.parametrize(
    "path", ["/", "/a/tiny", "/a/tiny/grades.csv", f"{MARK}?question=why", "/sign-in/guess", "/x"]
)
def test_nothing_is_shown_without_a_link(first, path):
    reply = httpx.get(first.base_url.join(path))
    assert reply.status_code == 401
    assert "Tiny" not in reply.text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "desk.example"}, 400),
        ({"Origin": "http://desk.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_a_request_from_elsewhere_does_nothing(first, headers, status):
    assert first.post("/markers", data={"name": "Mallory"}, headers=headers).status_code == status
    assert "Mallory" not in first.get("/markers").text


def test_only_the_first_marker_makes_links_and_a_revoked_one_stops_at_once(first, course):
    link = re.search(r'id="link">([^<]*)', first.post("/markers", data={"name": "Priya"}).text)[1]
    assert link.rpartition("/")[2] not in (course / "out/.desk/markers.json").read_text()
    priya = signed_in(link)
    assert priya.post("/markers", data={"name": "Friend"}).status_code == 403
    first.post("/markers", data={"name": "Priya", "do": "revoke"})
    assert priya.get("/").status_code == 401


def test_a_large_upload_is_refused_before_it_is_sent(first):
    connection = http.client.HTTPConnection(first.base_url.host, first.base_url.port, timeout=60)
    headers = {
        "Cookie": "; ".join(f"{name}={value}" for name, value in first.cookies.items()),
        "Content-Type": "multipart/form-data; boundary=x",
        "Content-Length": str(2**31),
    }
    connection.request("POST", "/a/tiny/grade", headers=headers)
    reply = connection.getresponse()
    assert (reply.status, b"limit of 1,024 MB" in reply.read()) == (413, True)


@pytest.mark.parametrize(("points", "message"), [("lots", "is not a number"), ("4", "is worth 3")])
def test_a_bad_mark_is_refused_by_name(first, points, message):
    reply = first.post(
        MARK, data=form_of(first.get(f"{MARK}?question=why")) | {"do": "save", "points": points}
    )
    assert (reply.status_code, message in reply.text) == (400, True)


@pytest.mark.parametrize(
    "path", ["/a/tiny/upload/..%2Fgradebook.sqlite", "/a/other", "/a/tiny/student?key=x"]
)
def test_no_other_file_or_page_is_found(first, path):
    assert first.get(path).status_code == 404


def test_a_killed_server_keeps_every_mark_that_it_confirmed(course):
    with serving(course) as (process, link):
        client = signed_in(link)
        page = client.get(f"{MARK}?question=why")
        for _ in range(3):
            page = client.post(MARK, data=form_of(page) | {"do": "next", "points": "2"})
        process.kill()
    assert "3 of 4 answers marked" in page.text
    autograder("grade", "assignments/tiny", "--out", "out/tiny", cwd=course)
    assert [row["why"] for row in read_grades(course / "out/tiny").values()].count("2") >= 3
