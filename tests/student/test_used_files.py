"""Which files go into a hand-in, and the record of versions that goes with them."""

import pytest
from support import write_files

from autograder.student.used_files import used_files
from autograder.submission.versions import VERSIONS_FILE, recorded_versions, version_differences

FOLDER = [
    *("model.pkl", "diary.txt", "draft.py", "runs/1.npy", "runs/2.npy", "runs/log.txt", "bert/config.json"),
    *("src/tools.py", "src/old.py", "extra.ipynb", "data/course.csv", "data/mine.csv", "weights.npz"),
]


@pytest.mark.parametrize(
    ("code", "packed"),
    [
        ("pickle.load(open('model.pkl', 'rb'))", ["model.pkl"]),
        (r'open("C:\\Users\\ann\\model.pkl")', ["model.pkl"]),
        ('np.load(f"runs/{i}.npy")', ["runs/1.npy", "runs/2.npy"]),
        ('np.load("runs/%d.npy" % i)', ["runs/1.npy", "runs/2.npy"]),
        ('open("Runs/LOG.txt")', ["runs/log.txt"]),
        ('glob("*.npz")', ["weights.npz"]),
        ('load("weights" + ending)', ["weights.npz"]),
        ('Model.from_pretrained("./bert/")', ["bert/config.json"]),
        ('Path("data") / name', ["data/mine.csv"]),
        ('sys.path.append("src")\nimport tools', ["src/tools.py"]),
        ("%cd src\nimport tools", ["src/tools.py"]),
        ("!cp src/tools.py .", ["src/tools.py"]),
        ("%run extra.ipynb", ["extra.ipynb"]),
        ('import extra\nprint(f"{a}", f"{a}/{b}", "*", "a draft diary", f"{x:.2f}", "%d" % n)', []),
    ],
)
def test_a_file_is_packed_if_the_code_may_use_it(tmp_path, code, packed):
    write_files(tmp_path, dict.fromkeys(FOLDER, "x = 1"))
    assert list(used_files(tmp_path, {"hw.py": code.encode()}, ["data/course.csv"])) == ["hw.py", *packed]


@pytest.mark.parametrize("record", [b"", b"[1]", b"\xff", b'{"numpy": 2}', b'{"numpy": "<b>1", "a b": "1"}'])
def test_a_damaged_record_of_versions_says_nothing(record):
    assert recorded_versions({VERSIONS_FILE: record}) == {}


def test_only_another_minor_version_differs():
    theirs = recorded_versions({f"ann/{VERSIONS_FILE}": b'{"python": "3.11.9", "numpy": "1.26.4", "x": "1"}'})
    assert version_differences(theirs, {"python": "3.11.2", "numpy": "2.4.0"}) == [
        "numpy 1.26.4 (the course has 2.4.0)"
    ]
