"""The class report and the feedback page, in Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from scripted import run
from support import write_files

from autograder.gradebook import read_gradebook
from autograder.gradebook.reading import read_results
from autograder.reports.grade_text import feedback_text

MARKUP = "</script><img/src=x/onerror=document.title='ran'>"
PHONE = {"width": 360, "height": 700}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    files = {f"in/s{number:03}.py": "right right" for number in range(120)}
    files |= {f"in/sq{number}.py": "squares right" for number in range(4)}
    files |= {"in/bob.py": "5 right\n# Bob's comment", "in/ben.py": "5 right", "in/cy.py": "fault"}
    files["in/eve #1.py"] = f"right {MARKUP}{'x' * 300}"
    names = {"bob": "Böb Birch", "eve #1": MARKUP}
    keys = [path.removeprefix("in/").removesuffix(".py") for path in files]
    files["roster.csv"] = "username,name\n" + "".join(f"{key},{names.get(key, '')}\n" for key in keys)
    write_files(folder, files)
    run(folder / "in", folder / "out", roster=folder / "roster.csv", sandboxed=False, caveats=("A caveat.",))
    return folder / "out"


@pytest.fixture(scope="module")
def tab():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_context(offline=True).new_page()


@pytest.fixture
def visit(tab, out):
    """Opens a page, and fails the test if it has an error or asks for any other file."""
    trouble = []
    listeners = {
        "pageerror": lambda error: trouble.append(error),
        "console": lambda message: trouble.append(message.text),
        "request": lambda request: request.is_navigation_request() or trouble.append(request.url),
    }

    def go(name="report.html", size=None):
        tab.set_viewport_size(size or {"width": 1200, "height": 800})
        tab.goto((out / name).as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield go
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []


def listed(page):
    return page.locator("#students tbody a").all_inner_texts()


def test_the_report_says_who_needs_a_look_and_what_to_reteach(visit):
    page = visit()
    for text in ["A caveat.", "--no-sandbox", "Grader fault: The judge died"]:
        expect(page.locator("section").first).to_contain_text(text)
    assert page.locator(".histogram b").all_inner_texts() == ["", "", "", "", "2", "", "5", "", "", "120"]
    assert page.locator("#questions summary .figure").all_inner_texts() == ["95%", "99%"]
    expect(page.locator("#mistakes li")).to_contain_text(["Squares the number"])

    page.locator("#mistakes").get_by_role("button", name="4 students").click()
    assert listed(page) == ["sq0", "sq1", "sq2", "sq3"]
    page.locator("#unnamed").get_by_role("button", name="2 students").click()
    assert listed(page) == ["ben", "Böb Birch"]


def test_the_table_sorts_searches_and_pages(visit):
    page = visit()
    assert len(listed(page)) == 100
    page.get_by_role("button", name="Total", exact=True).click()
    page.get_by_role("button", name="Show more").click()
    names = listed(page)
    assert (names[:2], names[-1], len(names)) == (["ben", "Böb Birch"], "cy", 128)
    page.get_by_role("searchbox").fill("BIRCH bob")
    assert listed(page) == ["Böb Birch"]


def test_a_student_opens_by_keyboard_alone(visit):
    page = visit()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type("birch")
    for _ in range(7):  # the table, its five headings, and the first row
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("double(-9731)")
    expect(dialog.locator("#code")).to_contain_text("# Bob's comment")
    expect(dialog.locator("mark")).to_have_text("5 right")
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()
    expect(page.locator("#students tbody a")).to_be_focused()
    page.wait_for_url("**/report.html")
    page.keyboard.press("Enter")
    expect(dialog).to_be_visible()


def test_students_text_stays_text_and_fits_a_phone(visit, out):
    key = next(grade.student.key for grade in read_gradebook(out).grades if grade.student.name == MARKUP)
    page = visit(size=PHONE)
    page.locator("#students").get_by_role("link", name=MARKUP).click()
    expect(page.locator("#result .actual")).to_contain_text(MARKUP)
    assert page.evaluate("document.querySelector('dialog').scrollWidth") <= PHONE["width"]
    for name in ["report.html", f"feedback/{key}.html"]:
        page = visit(name, PHONE)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_feedback_explains_a_failure(visit):
    page = visit("feedback/bob.html")
    expect(page.locator(".score")).to_have_text("2 out of 5 points")
    public, hidden = page.locator(".fail").all()
    assert public.locator("dd pre").all_inner_texts() == ["double(2)", "4", "5", "debug", "5"]
    expect(public).to_contain_text("What this test checks: Multiply by two.")
    expect(hidden).to_contain_text("What this test checks: Try a negative number.")
    assert hidden.locator("dd").count() == 0
    expect(visit("feedback/sq0.html").locator(".callout")).to_contain_text("Doubling is not squaring.")


def test_a_written_answer_shows_its_maths_and_runs_nothing(tmp_path, visit):
    essay = (
        f"**Bias** is $\\frac{{a}}{{b}}$ {MARKUP} <script>document.title='ran'</script> "
        "![x](http://example.com/x) [go](javascript:document.title='ran') <a href='../grades.csv'>up</a> "
        "<svg onload=alert(1)> $\\href{javascript:alert(1)}{x}$ <form action=x><p style='position:fixed'>"
    )
    write_files(
        tmp_path, {"in/ann.py": f"right right plot {essay}", "out/marks.csv": "student,essay,ta\nann,3,Priya"}
    )
    run(tmp_path / "in", tmp_path / "out", manual={"essay": 4})
    page = visit(tmp_path / "out/report.html")
    page.locator("#students tbody a").click()
    expect(page.locator("#result")).to_contain_text("Marked by Priya")
    for name in [None, tmp_path / "out/feedback/ann.html"]:
        answer = (visit(name) if name else page).locator(".answer")
        expect(answer.locator("strong")).to_have_text("Bias")
        assert answer.locator("math mfrac").count() == 1
        assert answer.locator("script, svg, form, [href], [style]").count() == 0
        expect(answer.locator("img")).to_have_js_property("naturalWidth", 1)
    expect(page.locator("section").last).to_contain_text("3 / 4")


def test_namesakes_who_need_a_look_are_told_apart(tmp_path, visit):
    files = {"in/lee1.py": "fault 1", "in/lee2.py": "fault 2", "in/ng.py": "fault 3"}
    write_files(tmp_path, files | {"roster.csv": "username,name\nlee1,Sam Lee\nlee2,Sam Lee\nng,Al Ng\n"})
    run(tmp_path / "in", tmp_path / "out", roster=tmp_path / "roster.csv")
    page = visit(tmp_path / "out/report.html")
    assert page.locator("#attention .people a").all_inner_texts() == ["lee1", "lee2", "Al Ng"]


def test_no_student_is_shown_a_hidden_input_or_the_cause_of_a_fault(out):
    book = read_gradebook(out)
    for grade, result in read_results(out, book):
        page = (out / "feedback" / f"{grade.student.key}.html").read_text(encoding="utf-8")
        for seen in [page, feedback_text(book.run, grade, result)]:
            assert "9731" not in seen
            assert "test_hidden" not in seen
