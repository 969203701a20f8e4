"""The desk's five jobs in Chromium, with two markers. The tests follow one class from upload to export."""

import csv
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from running_desk import CLASS, SCRIPT, SETTINGS, answer, serving
from small_course import RIGHT, write_assignment
from support import autograder

from autograder.files import zip_tree

expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_assignment(tmp_path_factory.mktemp("desk"), settings=SETTINGS).parent.parent


@pytest.fixture(scope="module")
def markers(course):
    """Two browsers, signed in, after the first has uploaded the class."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    trouble = []
    with serving(course) as (_, link), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        first, second = (
            browser.new_context(viewport={"width": 1280, "height": 720}).new_page() for _ in range(2)
        )
        site = link.partition("/sign-in")[0]
        for page in (first, second):
            page.on("pageerror", lambda error: trouble.append(error))
            page.on(
                "request",
                lambda request: request.url.startswith((site, "data:")) or trouble.append(request.url),
            )
            page.on("dialog", lambda dialog: dialog.accept())
        first.goto(link)
        first.click("text=Markers")
        first.get_by_label("The new marker's name").fill("Priya <b>")
        first.click("text=Make a link")
        second.goto(first.inner_text("#link"))
        first.goto(site)
        first.click("text=Tiny")
        upload(first, CLASS)
        yield first, second, f"{site}/a/tiny"
    assert trouble == []


def upload(page, files):
    download = {"name": "submissions.zip", "mimeType": "application/zip", "buffer": zip_tree(files)}
    page.set_input_files("[name=download]", download)
    page.click("#grade")
    expect(page.locator("#task[data-running]")).to_be_visible()
    expect(page.locator("#task .pill")).to_have_text("done")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("body.busy")).to_have_count(0)


def go_to(page, text):
    for _ in range(6):
        if text in page.inner_text("#answer"):
            return
        press(page, "j")
    raise AssertionError(f"no answer holds {text!r}")


def grades(page, base):
    rows = csv.DictReader(page.request.get(f"{base}/grades.csv").text().splitlines())
    return {row["student"].partition("_")[0]: row for row in rows}


def column(page, base, name):
    return [row[name] for row in grades(page, base).values()]


def test_two_markers_mark_a_question_by_keyboard(markers):
    first, second, base = markers
    for page in (first, second):
        page.goto(base)
        page.get_by_role("link", name="Mark", exact=True).click()
    expect(first.locator("#answer")).to_contain_text("left blank")
    assert first.get_attribute("#answer", "data-id") != second.get_attribute("#answer", "data-id")
    expect(first.locator("#prompt math")).to_be_visible()
    press(first, "0")
    go_to(first, "It is")
    expect(first.locator("#answer")).to_contain_text("the same for 2 students")
    assert "antann" not in first.content()
    press(first, "1", "2", "u")
    expect(first.locator("#score")).to_have_text("2 of 3")
    press(first, "c")
    first.keyboard.type(f"Add an example. {SCRIPT}")
    press(first, "Control+Enter", "v")
    expect(first.locator("#answer")).to_contain_text("antann")
    press(first, "v")

    second.reload()
    go_to(second, "Twice")
    second.click(".reuse")
    press(second, "1", "2", "n")
    expect(second.locator("#answer")).to_contain_text("Look:")
    press(second, "p", "1", "Enter", "Escape", "n")
    expect(second.locator("main")).to_contain_text("Every answer is marked")
    assert column(first, base, "why") == ["2", "2", "3", "1", "0"]
    second.goto(base)
    expect(second.locator("main")).to_contain_text("Priya <b> 2")


def test_nobody_overwrites_a_mark_unseen(markers):
    first, second, base = markers
    for page in (first, second):
        page.goto(f"{base}/mark?question=why")
        press(page, "j")
        go_to(page, "Twice")
    expect(second.locator("#answer")).to_contain_text("is reading this answer now")
    press(second, "2")
    press(first, "1")
    expect(first.locator("#notice")).to_contain_text("Priya <b> has marked this answer meanwhile")
    expect(first.locator("#score")).to_have_text("2 of 3")


def test_a_changed_rubric_item_applies_to_all_who_have_it(markers):
    first, _, base = markers
    press(first, "e")
    first.get_by_label("The item's points").first.fill("1,5")
    press(first, "Enter")
    assert column(first, base, "why") == ["1.5", "1.5", "1.5", "1", "0"]


def test_keys_typed_ahead_of_the_page_land_where_they_were_meant(markers):
    first, _, base = markers

    def type_ahead(keys):
        held = []
        first.route("**/mark", lambda route: held.append(route), times=1)
        first.keyboard.type(keys)
        while not held:
            first.wait_for_timeout(10)
        held[0].continue_()
        press(first)

    type_ahead("2cSee 1 and 2, no junk")
    press(first, "Escape", "v", "v")
    assert first.input_value("#comment").endswith("See 1 and 2, no junk")
    press(first, "m")
    assert column(first, base, "why") == ["1.5", "1.5", "2.5", "1", "0"]
    type_ahead("px\n1")
    expect(first.locator("#alert")).to_contain_text("not a number")
    assert column(first, base, "why") == ["1.5", "1.5", "2.5", "1", "0"]
    press(first, "u", "u")
    assert column(first, base, "why") == ["1.5", "1.5", "1.5", "1", "0"]


def test_an_answer_can_be_marked_after_one_of_its_items_is_removed(markers):
    first, _, _ = markers
    first.get_by_label("The item's words").last.fill("Too long")
    first.get_by_label("The item's points").last.fill("-1")
    press(first, "Enter")
    press(first, "3")
    expect(first.locator("#score")).to_have_text("0.5 of 3")
    first.get_by_label("Remove the item").last.click()
    press(first, "2")
    expect(first.locator("#score")).to_have_text("2.5 of 3")
    press(first, "2")


def test_students_text_stays_text(markers):
    first, _, base = markers
    go_to(first, "Look:")
    press(first, "v", "s")
    expect(first.locator("#panel")).to_contain_text("Saved output")
    expect(first.locator("#panel h3")).to_contain_text("<img src=x")
    hostile = "main script, main svg, main [onerror], main a[href^=javascript], #panel script, #panel svg"
    assert first.locator(hostile).count() == 0
    press(first, "Escape", "v", "r")
    expect(first.locator("#panel")).to_contain_text("return 2 * x")
    press(first, "r", "?")
    expect(first.locator("#keys")).to_be_visible()
    first.goto(f"{base}/student?key=antann_11")
    feedback = first.frame_locator("iframe").locator("main")
    expect(feedback).to_contain_text("Says that it adds")
    expect(feedback).to_contain_text(SCRIPT)
    assert first.locator(hostile).count() == 0 and first.title() != "ran"


def test_a_kind_of_mistake_is_marked_once_and_kept_for_next_year(markers, course):
    first, _, base = markers
    first.goto(base)
    first.click("text=2 kinds of mistake")
    expect(first.locator("#group")).to_contain_text("3 students")
    expect(first.locator("#group")).to_contain_text("double(5)")
    expect(first.locator(".member").nth(1)).to_contain_text("return x ** 2")
    first.locator(".member button").first.click()
    expect(first.locator("#panel")).to_contain_text("File 1")
    press(first, "Escape")
    first.locator(".member input").last.uncheck()
    first.fill("#points", "+1")
    first.fill("#comment", "You square the number.")
    first.click("#save")
    expect(first.locator("#notice")).to_have_text("Saved for 2 of 3.")
    expect(first.locator(".member input").last).not_to_be_checked()
    assert column(first, base, "double") == ["3", "1", "1", "0", "0"]
    first.click("#keep")
    expect(first.locator("#notice")).to_contain_text(
        "reference/tiny/mistakes/double/you_square_the_number.py"
    )
    autograder("grade", "assignments/tiny", "--out", "out/tiny", cwd=course)
    assert (
        "Likely mistake: You square the number." in (course / "out/tiny/feedback/doedee_14.html").read_text()
    )


def test_a_resubmitted_answer_comes_back_and_an_unchanged_one_keeps_its_mark(markers):
    first, _, base = markers
    first.goto(base)
    upload(first, {
        "antann_11_9101_hw.ipynb": answer(RIGHT, "A new thought."),
        "doedee_14_9102_hw.ipynb": [*CLASS.values()][3].replace(b"x * x", b"x + x"),
    })  # fmt: skip
    first.get_by_role("link", name="Mark", exact=True).click()
    expect(first.locator("#progress")).to_have_text("4 of 5 answers marked")
    expect(first.locator("aside")).to_contain_text("given to an earlier answer")
    press(first, "2")
    assert column(first, base, "why") == ["2.5", "1.5", "1.5", "1", "0"]


def test_a_regrade_request_is_settled_and_decisions_are_undone(markers):
    first, _, base = markers
    first.goto(f"{base}/student?key=doedee_14")
    expect(first.locator("#total")).to_have_text("8 / 10")
    first.click("text=Count this one")
    expect(first.locator("#total")).to_have_text("5 / 10")
    first.locator("#history button").first.click()
    expect(first.locator("#total")).to_have_text("8 / 10")
    first.get_by_label("Why").fill("My example was missed.")
    first.click("text=Log a regrade request")
    expect(first.locator("main")).to_contain_text("Needs a look")
    first.goto(f"{base}/look")
    expect(first.locator("main .card").filter(has_text="doedee").first).to_contain_text(
        "My example was missed."
    )
    while first.locator("text=Settle: the grade stands").count():
        first.locator("text=Settle: the grade stands").first.click()
        press(first)
    expect(first.locator("main")).to_contain_text("Nobody needs a look")


def test_the_files_for_the_lms_and_the_term_are_downloaded(markers):
    first, _, base = markers
    first.goto(base)
    first.click("#export")
    with first.expect_download(timeout=90_000) as download:
        first.locator("a", has_text="Download").filter(has_text=".csv").click(timeout=90_000)
    rows = list(csv.reader(Path(download.value.path()).read_text(encoding="utf-8-sig").splitlines()))
    assert [float(row[-1]) for row in rows if row[1].isdigit()] == [9.5, 6.5, 6.5, 8, 4]
    first.click("text=Similar work")
    expect(first.locator("main")).to_contain_text("Nothing stands out")
    first.get_by_role("link", name="Term").click()
    first.click("text=Add up the term")
    expect(first.frame_locator("iframe").locator("main")).to_contain_text("9.5")
