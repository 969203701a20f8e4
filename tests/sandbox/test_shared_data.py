"""Data reaches every runner, however it is started, and none can change it for another."""

import sqlite3
from contextlib import closing

import pytest
from sandbox_hosts import need_second_user
from support import write_files

from autograder.limits import Limits
from autograder.sandbox import open_launcher
from autograder.sandbox.data import SharedData
from autograder.sandbox.process import Confinement, Mode
from autograder.sandbox.self_test.promises import ENTRY, run

FILES = {"big.bin": bytes(3 * 2**20), "a.txt": "staff's", "sub/b.txt": "b", ".checkpoint/old.txt": "old"}
MEDDLING = """
    import sqlite3
    open('hw/data/new.txt', 'w').close()
    with open('hw/data/a.txt', 'a') as file: file.write(' and mine')
    with open('hw/data/sub/b.txt', 'w') as file: file.write('mine')
    sqlite3.connect('hw/data/c.db').execute('create view v as select * from t')
    os.remove('hw/data/big.bin')
    print(open('hw/data/a.txt').read(), open('hw/data/sub/b.txt').read())
"""
LOOKING = """
    import sqlite3
    print(sorted(name for _, _, names in os.walk('hw/data') for name in names))
    print(open('hw/data/a.txt').read(), len(open('hw/data/big.bin', 'rb').read()))
    print(sqlite3.connect('hw/data/c.db').execute('select name from sqlite_master').fetchall())
"""


@pytest.fixture(scope="module", params=list(Mode))
def launcher(request):
    if request.param is Mode.UNPRIVILEGED:
        need_second_user()
    with closing(open_launcher(ENTRY, Confinement(request.param))) as launcher:
        yield launcher


@pytest.fixture
def data(tmp_path):
    with closing(sqlite3.connect(write_files(tmp_path / "data", FILES) / "c.db")) as database:
        database.execute("create table t (x)")
    return SharedData(tmp_path / "data", "hw/data")


def outcome(launcher, data, source):
    with closing(launcher.start(Limits(disk_mb=1), (), data)) as process:
        return run(process, source)


def test_a_student_may_write_beside_and_over_the_data_and_the_next_finds_it_whole(launcher, data):
    assert outcome(launcher, data, MEDDLING) == ("done", "staff's and mine mine\n")
    expected = "['a.txt', 'b.txt', 'big.bin', 'c.db']\nstaff's 3145728\n[('t',)]\n"
    assert outcome(launcher, data, LOOKING) == ("done", expected)
    assert (data.folder / "a.txt").read_text() == "staff's"


def test_runners_read_one_and_the_same_file(launcher, data):
    source = "print(os.stat('hw/data/big.bin')[:2], os.stat('hw/data/big.bin').st_ino)"
    with closing(launcher.start(Limits(), (), data)) as first:
        assert run(first, source) == outcome(launcher, data, source)


def test_a_write_that_python_does_not_see_harms_nobody_else(launcher, data):
    outcome(launcher, data, "os.system('echo spoilt > hw/data/a.txt')")
    assert outcome(launcher, data, "print(open('hw/data/a.txt').read())") == ("done", "staff's\n")
    assert (data.folder / "a.txt").read_text() == "staff's"


def test_nothing_near_the_data_is_opened_up(confined, data):
    write_files(data.folder.parent, {"test_hidden.py": "secret"})
    for path in ("../test_hidden.py", ".checkpoint/old.txt"):
        assert outcome(confined, data, f"open({str(data.folder / path)!r})").word == "refused"


def test_the_staffs_data_takes_the_place_of_the_students(data):
    files = dict.fromkeys(["hw/data/a.txt", "hw/data/own.txt", "data/a.txt", "hw/data/" + "x" * 999], b"")
    assert list(data.without_own(files)) == list(files)[1:]
