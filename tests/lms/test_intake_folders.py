"""Plain folders, single files and students' archives."""

import io
import os
import random
import struct
import tarfile
import tracemalloc
import zipfile

import pytest
from downloads import Intake, zipped
from support import notebook, write_files

from autograder.errors import InputError, Unreadable
from autograder.intake import read_download
from autograder.intake.download import MOST_INDEX_BYTES, SUBMIT_COMMENT
from autograder.intake.unpacking import MOST_BYTES, MOST_FILES


def contents_of(tmp_path, archive):
    """Ann's, after checking that Bob is none the worse for it."""
    intake = Intake(tmp_path, {"ann.zip": archive, "bob.py": "b"})
    assert intake.contents["bob"][0].files == {"bob.py": b"b"}
    return intake.contents["ann"][0]


def reasons(contents):
    return {item.path: item.reason for item in contents.set_aside}


@pytest.mark.parametrize("packed", [False, True])
def test_each_file_or_folder_is_a_student_and_the_rest_is_accounted_for(tmp_path, packed):
    files = {
        "ann.PY": "a",
        "bob.v2.ipynb": "b",
        "cy.Zip": zipped({"hw/hw.py": "c", "__MACOSX/hw/._hw.py": "", "hw/.ipynb_checkpoints/hw.py": "c"}),
        "Zoe\u0308/hw.py": "z",
        "Zoe\u0308/data/x.csv": "1",
        "Zoe\u0308/.git/config": "",
        "notes.pdf": "",
        "._ann.py": "",
        "__MACOSX/x.py": "",
    }
    intake = Intake(tmp_path, files, packed=packed)
    assert intake.files == {
        "ann": [["ann.PY"]],
        "bob.v2": [["bob.v2.ipynb"]],
        "cy": [["hw.py"]],
        "Zo\u00eb": [["data/x.csv", "hw.py"]],
    }
    assert set(intake.set_aside) == {"notes.pdf", "._ann.py", "__MACOSX"}
    assert set(reasons(intake.contents["cy"][0])) == {"cy.Zip/__MACOSX", "cy.Zip/hw/.ipynb_checkpoints/hw.py"}
    assert not intake.flagged


def test_entries_with_one_stem_are_graded_apart_and_flagged(tmp_path):
    intake = Intake(
        tmp_path, {"ann.py": "1", "ann.ipynb": "2", "ann/hw.py": "3", "Ann.py": "4", "bob.py": "5"}
    )
    assert sorted(intake.flagged) == ["Ann", "ann", "ann.ipynb", "ann.py"]
    assert sorted(b"".join(c.files.values()) for [c] in intake.contents.values()) == [
        *map(str.encode, "12345")
    ]


def test_a_stem_that_can_name_a_page_is_the_key(tmp_path):
    names = ["Ann", "ann", "a:b", "a?b", "x" * 230, "Zo\u00eb", "Zoe\u0308"]
    assert list(Intake(tmp_path, {f"{name}.py": "" for name in names}).students) == sorted(names)


def test_other_keys_become_file_names_and_stay_apart(tmp_path):
    names = ["a\tb", "a\nb", "a_b", "x" * 245 + "1", "x" * 245 + "2", os.fsdecode(b"caf\xe9"), "caf\ufffd"]
    keys = Intake(tmp_path, {f"{name}.py": "" for name in names}).students
    assert len(keys) == len(names)
    assert all(key.isprintable() and len(f"{key}.html".encode()) <= 255 for key in keys)
    assert Intake(tmp_path / "alone", {"a\nb.py": ""}).students.keys() < keys.keys()


@pytest.mark.parametrize("packed", [False, True])
def test_an_empty_folder_is_a_student_with_no_files(tmp_path, packed):
    (tmp_path / "download" / "ann").mkdir(parents=True)
    files = {"bob/hw.py": "", "cy/hw.py": ""} | ({"ann/": ""} if packed else {})
    assert Intake(tmp_path, files, packed=packed).files["ann"] == [[]]


def test_an_output_folder_among_the_submissions_is_no_student(tmp_path):
    intake = Intake(tmp_path, {"ann.py": "", "out/grades.csv": ""}, ignore=[tmp_path / "download" / "out"])
    assert (list(intake.students), intake.set_aside) == (["ann"], {})


@pytest.mark.parametrize(
    "files",
    [
        {"hw.py": "", "report.pdf": "", "data/x.csv": ""},
        {"hw/hw.py": "", "hw/hw (1).ipynb": "", "hw/test_public.py": "", "__MACOSX/hw/._hw.py": ""},
        {"hw.py": "from tools import f", "tools.py": ""},
        {"hw.py": "from tools import f", "tools (1).py": ""},
        {"hw.ipynb": "", "extra.py": "", "__zip_filename__": "", ".OTTER_LOG": ""},
    ],
)
def test_one_students_zip_is_one_student(tmp_path, files):
    assert list(Intake(tmp_path, files, packed=True).students) == ["download"]


@pytest.mark.parametrize(
    "files",
    [
        {"student-1.py": "", "student-2.py": ""},
        {"test_ann.py": "", "test_bob.py": ""},
        {"ann.py": "# with help from bob", "bob.py": ""},
    ],
)
def test_a_small_class_in_a_zip_is_not_one_student(tmp_path, files):
    assert [f"{key}.py" for key in Intake(tmp_path, files, packed=True).students] == list(files)


def test_the_zip_that_submit_makes_is_one_student_whatever_it_holds(tmp_path):
    with zipfile.ZipFile(tmp_path / "ann.zip", "w") as archive:
        archive.comment = SUBMIT_COMMENT
        archive.writestr("hw.ipynb", "")
        archive.writestr("other.ipynb", "")
    with read_download(tmp_path / "ann.zip") as download:
        assert [found.student.key for found in download.students] == ["ann"]


def test_a_zip_of_a_class_that_shares_a_helper_is_not_one_student(tmp_path):
    files = {"class/ann.py": "import tools", "class/bob.py": "import tools", "class/tools.py": ""}
    intake = Intake(tmp_path, files, packed=True)
    assert list(intake.students) == ["ann", "bob", "tools"]
    assert "taken for a class" in intake.flags[0]


@pytest.mark.parametrize("packed", [False, True])
def test_cloned_repositories_are_found_inside_their_folder(tmp_path, packed):
    files = {
        f"hw1-submissions/hw1-{who}/{name}": "" for who in ["ann", "b-o"] for name in ["hw.py", ".git/HEAD"]
    }
    assert Intake(tmp_path, files, packed=packed).files == {"hw1-ann": [["hw.py"]], "hw1-b-o": [["hw.py"]]}


def test_a_class_of_one_folder_stays_one_student(tmp_path):
    assert Intake(tmp_path, {"ann/a.py": "", "ann/b.py": ""}).files == {"ann": [["a.py", "b.py"]]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("absent", None, "No such file"),
        ("cut.zip", zipped({"a.py": "a"})[:40], "cannot be unpacked"),
        ("report.pdf", b"", "holds no submissions. report.pdf is set aside"),
    ],
)
def test_what_is_no_download_is_refused(tmp_path, name, content, message):
    write_files(tmp_path, {} if content is None else {name: content})
    with pytest.raises(InputError, match=message), read_download(tmp_path / name):
        pass


def test_links_and_pipes_are_never_read(tmp_path):
    folder = write_files(tmp_path / "download", {"ann/hw.py": "a", "bob/notes.txt": ""})
    (folder / "bob" / "hw.py").symlink_to("../ann/hw.py")
    (folder / "ann" / "up").symlink_to("..")
    (folder / "cy.py").symlink_to("ann/hw.py")
    os.mkfifo(folder / "ann" / "pipe.py")
    contents = Intake(tmp_path, {}).contents
    assert contents["ann"][0].files == {"hw.py": b"a"}
    assert set(reasons(contents["ann"][0])) == {"up", "pipe.py"}
    assert "a link" in str(contents["bob"][0])
    assert "a link" in str(contents["cy"][0])


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_an_archives_paths_can_all_be_written_under_one_folder(tmp_path):
    link = zipfile.ZipInfo("link.py")
    link.external_attr = 0o120777 << 16
    refused = ["../up.py", "/root.py", "C:\\x.py", "a/../../b.py", "hw.py/under.py", "n" * 300 + ".py", link]
    members = [("hw.py", "1"), ("hw.py", "2"), ("lib\\tools.py", "3"), *((name, "x") for name in refused)]
    contents = contents_of(tmp_path, zipped(members))
    assert contents.files == {"hw.py": b"1", "hw (2).py": b"2", "lib/tools.py": b"3"}
    assert len(contents.set_aside) == len(refused)
    assert "may hold answers" in contents.flags[0]


def test_names_that_macos_zips_keep_their_accents(tmp_path):
    archive = zipped({"zoeXX.py": "1"}).replace(b"XX", "\u0308".encode())
    assert list(contents_of(tmp_path, archive).files) == ["zo\u00eb.py"]


def tarred(mode):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        member = tarfile.TarInfo("./hw/hw.py")
        member.size = 3
        archive.addfile(member, io.BytesIO(b"abc"))
    return buffer.getvalue()


def test_archives_inside_archives_are_unpacked(tmp_path):
    nested = zipped({"inner.zip": zipped({"hw.tar.gz": tarred("w:gz")})})
    assert contents_of(tmp_path, nested).files == {"hw.py": b"abc"}


def test_a_renamed_helper_can_be_imported_again(tmp_path):
    files = {"hw-1.py": "import numpy, tools\n", "tools-1.py": "", "part-2.py": ""}
    assert list(contents_of(tmp_path, zipped(files)).files) == ["hw-1.py", "part-2.py", "tools.py"]


def nest(depth):
    return zipped({"in.zip": nest(depth - 1)} if depth > 1 else {"hw.py": ""})


def patched(archive, offset, layout, value):
    """With another value in the index entry of its first file."""
    data = bytearray(archive)
    struct.pack_into(layout, data, archive.index(b"PK\x01\x02") + offset, value)
    return bytes(data)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: b"not a zip", "cannot be unpacked"),
        (lambda: nest(4), "nested more than 3 deep"),
        (lambda: zipped({f"{n}.py": "" for n in range(MOST_FILES + 1)}), "2,001 files"),
        (lambda: b"PK\x01\x02" * 100_001, "more than 100,000 files"),
        (lambda: patched(zipped({"hw.py": "x"}), 24, "<I", 2**31), "past the limit"),
        (lambda: patched(zipped({"hw.py": bytes(40_000_000)}), 24, "<I", 10), "cannot be read"),
        (lambda: patched(zipped({"hw.py": "x"}), 8, "<H", 1), "password"),
        (lambda: zipped({"hw.py": "x"}, zipfile.ZIP_BZIP2), "Deflate"),
        (lambda: zipped({"hw.rar": "x"}), "hand in a .zip"),
    ],
)
def test_a_bad_archive_costs_its_student_alone_and_little_memory(tmp_path, build, message):
    archive = build()
    tracemalloc.start()
    try:
        contents = contents_of(tmp_path, archive)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
    assert isinstance(contents, Unreadable)
    assert message in str(contents)


def test_no_damage_to_an_archive_stops_the_class(tmp_path):
    chance, files = random.Random(0), {}
    sound = {"zip": zipped({"hw/hé.py": "x = 1\n" * 20, "b.zip": zipped({"c.py": ""})}), "tar": tarred("w")}
    for number in range(600):
        kind = chance.choice(list(sound))
        data = bytearray(sound[kind])
        for _ in range(3):
            data[chance.randrange(min(len(data), 600))] = chance.choice([0, 255, chance.randrange(256)])
        files[f"s{number}/hw.{kind}"] = bytes(data)
    outcomes = [type(each).__name__ for [each] in Intake(tmp_path, files).contents.values()]
    assert (len(outcomes), set(outcomes)) == (600, {"Contents", "Unreadable"})


def test_a_large_data_set_or_a_virtual_environment_costs_nothing(tmp_path):
    packages = {f"env/lib/site-packages/{n}.py": "" for n in range(MOST_FILES + 1)}
    archive = patched(
        zipped({"big.csv": "", "hw.py": "1", "small.csv": "2", **packages}), 24, "<I", MOST_BYTES
    )
    contents = contents_of(tmp_path, archive)
    assert contents.files == {"hw.py": b"1", "small.csv": b"2"}
    assert set(reasons(contents)) == {"ann.zip/big.csv", "ann.zip/env/lib/site-packages"}
    assert [item.path for item in contents.set_aside if item.may_hold_work] == ["ann.zip/big.csv"]


def test_a_trained_model_of_100_mb_is_kept(tmp_path):
    folder = write_files(tmp_path / "download", {"ann/hw.py": "1"})
    with (folder / "ann" / "model.pkl").open("wb") as model:
        model.truncate(100 * 2**20)
    [contents] = Intake(tmp_path, {}).contents["ann"]
    assert (len(contents.files["model.pkl"]), contents.set_aside) == (100 * 2**20, ())


def test_a_download_that_lists_too_many_files_is_refused_unread(tmp_path):
    size = MOST_INDEX_BYTES + 1
    end = struct.pack("<4s4H2LH", b"PK\x05\x06", 0, 0, 1, 1, size, 0, 0)
    path = write_files(tmp_path, {"class.zip": bytes(size) + end}) / "class.zip"
    with pytest.raises(InputError, match="list of files is past the limit"), read_download(path):
        pass


def test_the_limit_on_the_list_of_files_is_none_on_their_size(tmp_path):
    files = {"ann/hw.py": "", "ann/data.bin": bytes(MOST_INDEX_BYTES + 1), "bob/hw.py": ""}
    path = write_files(tmp_path, {"class.zip": zipped(files, zipfile.ZIP_STORED)}) / "class.zip"
    with read_download(path) as download:
        assert list(download.students[0].deliveries[0].read().files) == ["data.bin", "hw.py"]


WORK = "def double(x):\n    return 2 * x\n"
PAGE = '<div class="jp-CodeCell"><pre><span class="k">def</span> double(x): ...</pre></div>'


@pytest.mark.parametrize("packed", [False, True])
def test_a_loose_file_is_known_by_its_content(tmp_path, packed):
    files = {
        "ann.ipynb.json": notebook(WORK),
        "bob.py.txt": WORK,
        "cy.json": notebook(WORK),
        "di": WORK,
        "ed.html": PAGE,
        "flo.tar.gz": tarred("w:gz"),
        "gus.py": "",
        "gus.py.txt": WORK,
        "notes.txt": "Remember to import the grades.\n",
        "settings.json": '{"theme": "dark"}',
        "index.html": "<p>Homework 1</p>",
    }
    intake = Intake(tmp_path, files, packed=packed)
    assert intake.files == {
        "ann": [["ann.ipynb.json"]],
        "bob": [["bob.py.txt"]],
        "cy": [["cy.json"]],
        "di": [["di"]],
        "ed": [["ed.html"]],
        "flo": [["hw.py"]],
        "gus": [["gus.py", "gus.py.txt"]],
    }
    assert set(intake.set_aside) == {"notes.txt", "settings.json", "index.html"}


def test_an_archive_that_is_not_opened_is_still_a_students_work(tmp_path):
    contents = Intake(tmp_path, {"bob.7z": "7z", "cy.rar": "Rar!", "cy.py": WORK}).contents
    assert "hand in a .zip" in str(contents["bob"][0])
    assert "cy.rar" in contents["cy"][0].flags[0]


def test_a_checkpoint_that_differs_from_its_notebook_is_kept_for_the_judge(tmp_path):
    saved = ".ipynb_checkpoints/hw-checkpoint.ipynb"
    files = {
        "ann/hw/hw.ipynb": notebook("pass"),
        f"ann/hw/{saved}": notebook(WORK),
        f"bob/{saved}": notebook(WORK),
    }
    assert Intake(tmp_path, files).files == {"ann": [[saved, "hw.ipynb"]], "bob": [[saved]]}
