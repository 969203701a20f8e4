"""A path that is built from parts on the student's machine leads to the same file here, for reading only."""

import pytest
from support import notebook
from tiny_course import CONFIG, FULL, MEAN, SPREAD, grade_all, scores, write_course

from autograder.sandbox.process import Mode

IMPORTS = (
    "import glob, os, shelve, zipfile\nimport numpy as np\nimport pandas as pd\nfrom pathlib import Path"
)
ANSWERS = "def total(xs):\n    return sum(xs) * ONE\n" + MEAN + SPREAD
SET_UP = """
DRIVE, AWAY = '/content/drive/MyDrive/hw', '/'.join(['', 'nowhere', 'one.txt'])
def fails(call):
    from concurrent.futures import ThreadPoolExecutor
    return int(isinstance(ThreadPoolExecutor().submit(call).exception(), OSError))
"""
FILES = {"a/n.txt": "1", "b/n.txt": "2", "a/same.txt": "1", "b/same.txt": "1"}

READS = [
    "int(open(DRIVE + '/one.txt').read())",
    "int(open(f'{DRIVE}/one.txt', 'rb').read())",
    "int(np.loadtxt(os.path.join(DRIVE, 'one.txt')))",
    "int(np.genfromtxt(fname=os.path.join('..', 'data', 'one.txt')))",
    "int(pd.read_csv(Path.home() / 'Downloads' / 'one.txt').columns[0])",
    "int((Path.cwd().parent / 'data' / 'one.txt').read_text())",
    "int(Path(AWAY).open().read())",
    r"int(open(os.path.join(r'D:\ML\hw5', 'data', 'ONE.txt')).read())",
    "int(open('/workspaces/ml/tiny/data/one.txt').read())",
    "len(os.listdir(os.path.join('..', 'data')))",
    "%time int(open(AWAY).read())",
    "0\ntry:\n    ONE = int(open(os.path.join('Data', 'ONE.txt')).read())\nexcept OSError:\n    pass",
    "0\ntry:\n    open('absent.txt')\nexcept OSError:\n    ONE = int(open(AWAY).read())",
    "int(open(os.path.join('..', 'a', 'n.txt')).read())",
    "int(open(os.path.join('..', 'same.txt')).read())",
    "int(open(AWAY).read())\nPath('new.txt').write_text('1')\nONE = int(open(os.sep + 'new.txt').read())",
]
LOOKS = [
    "0\nif os.path.exists(AWAY):\n    ONE = int(open(AWAY).read())",
    "0\nif os.path.isdir(os.path.join('..', 'data')):\n    ONE = 1",
    "int((Path.home() / 'one.txt').is_file())",
    "0\ndef read():\n    assert Path(AWAY).exists()\n    return int(open(AWAY).read())\nONE = read()",
    "0\ntry:\n    ONE = int(open(AWAY).read())\nexcept OSError:\n    print('Not found')",
    "int(open(glob.glob(DRIVE + '/o*.txt')[0]).read())",
    r"int(open(next(glob.iglob('D:\\ML\\a\\n.*'))).read())",
    "int(next(Path('/kaggle/input').rglob('one.*')).read_text())",
    "len(list(Path.cwd().parent.glob('data/*')))",
]
LEFT_ALONE = [
    "'cache/one.txt'\nif not os.path.exists(ONE):\n    os.mkdir('cache'); Path(ONE).write_text('2')\n"
    "ONE = int(open(ONE).read()) - 1",
    "next(one for one in (AWAY, 'data/one.txt') if os.path.exists(one))\nONE = os.path.getsize(ONE)",
    "fails(lambda: open(os.path.join('..', 'n.txt')))",
    *(f"fails(lambda: open(AWAY, {mode}))" for mode in ("'w'", "'r+'", "mode='ab'")),
    "fails(lambda: Path(AWAY).open('w'))",
    "fails(lambda: os.open(AWAY, os.O_WRONLY))",
    "fails(lambda: np.load(AWAY, mmap_mode='r+'))",
    "fails(lambda: zipfile.ZipFile(AWAY, 'w'))",
    "int(not os.path.exists(AWAY))",
    "'cache/one.txt'\nONE = int(not os.path.exists(ONE))",
    "1\ntry:\n    ONE = 1 + int(open('cache/one.txt').read())\nexcept OSError:\n    pass",
    "1\ndef more(): return open(AWAY).read()\ntry:\n    ONE = more()\nexcept OSError:\n    pass",
    "1\nfrom contextlib import suppress\nwith suppress(OSError):\n    ONE = open(AWAY).read()",
    "int(not __import__('configparser').ConfigParser().read(AWAY))",
    "'one' + '.txt'\ndef load(name):\n    return int(open('data/' + name).read())\nONE = load(ONE)",
    "'one' + '.txt'\nwith zipfile.ZipFile('z.zip', 'w') as z:\n    z.writestr(ONE, '1')\n"
    "ONE = int(zipfile.ZipFile('z.zip').open(ONE).read())",
]
NOT_FOUND = [
    "int(os.path.exists(DRIVE + '/two.txt'))",
    "int(bool(glob.glob('/nowhere/n.*')))",  # two folders have a match
    "len(glob.glob('a/one.*'))",
]


def hand_in(*cells):
    return {"tiny.ipynb": notebook(IMPORTS, SET_UP, *cells), **FILES}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    config = CONFIG.replace('["numpy"]', '["numpy", "pandas"]')
    return write_course(tmp_path_factory.mktemp("course"), config=config)


@pytest.fixture(scope="module")
def results(course):
    submissions = {code: hand_in(f"ONE = {code}", ANSWERS) for code in READS + LOOKS + LEFT_ALONE}
    submissions["in a call"] = hand_in(ANSWERS.replace("ONE", "int(open(AWAY).read())"))
    submissions["tested in a call"] = hand_in(ANSWERS.replace("ONE", "os.path.exists(AWAY)"))
    submissions |= {code: hand_in(f"ONE = {code}", ANSWERS) for code in NOT_FOUND}
    return grade_all(course, submissions)


@pytest.mark.parametrize("code", [*READS, *LOOKS, *LEFT_ALONE, "in a call", "tested in a call"])
def test_the_right_file_is_used(results, code):
    assert (scores(results[code]), results[code].load_problems) == (FULL, ())


@pytest.mark.parametrize("code", NOT_FOUND)
def test_no_file_is_guessed(results, code):
    assert scores(results[code]) == FULL | {"total": 0}


def test_the_note_does_not_name_the_scratch_folder(results):
    assert "../data/one.txt is not here, so data/one.txt was used." in results[READS[5]].notes


def test_a_link_to_a_folder_outside_is_not_searched(course, tmp_path):
    (tmp_path / "outside.txt").write_text("1")
    code = f"os.symlink({str(tmp_path)!r}, 'link')\nONE = fails(lambda: open(os.sep + 'outside.txt'))"
    assert scores(grade_all(course, {"link": hand_in(code, ANSWERS)}, mode=Mode.SPAWNED)["link"]) == FULL
