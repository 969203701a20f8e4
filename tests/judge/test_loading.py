"""Scripts and notebooks as students really hand them in."""

import json
from html import escape
from textwrap import indent

import pytest
from support import notebook
from tiny_course import FULL, MEAN, RIGHT, SPREAD, TOTAL, failures, grade_all, scores, write_course

from autograder.results import Kind, Status

STUBS = "".join(f'def {name}(xs):\n    """Do it."""\n    raise NotImplementedError\n' for name in FULL)
WRONG_TOTAL = "def total(xs):\n    return 1 + sum(xs)\n"
REST = MEAN + SPREAD
TIMES_ONE = "def total(xs):\n    return sum(xs) * ONE\n" + REST
SCAFFOLDS = "".join(f"def {name}(xs):\n    n = len(xs)\n    value = ...\n    return value\n" for name in FULL)
PROGRESS = "line = display('', display_id=True)\nfor _ in range(2000):\n    line.update('x' * 999)\nONE = 1"
AS_PAGE = f"<html><pre><span class='k'>def</span>{escape(TOTAL[3:])}</pre></html>"


def old_notebook(source):
    cell = {"cell_type": "code", "input": source, "language": "python", "outputs": [], "metadata": {}}
    body = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": [cell]}]}
    return json.dumps(body).encode()


def with_markdown(content, source):
    body = json.loads(content)
    body["cells"].append({"cell_type": "markdown", "source": source, "metadata": {}})
    return json.dumps(body).encode()


CLEAN = {
    "script": RIGHT,
    "main guard": RIGHT + "if __name__ == '__main__':\n    total = None\n    1 / 0\n",
    "notebook is main": notebook("if __name__ == '__main__':\n    def total(xs): return sum(xs)", REST),
    "format 3": old_notebook(RIGHT),
    "notebook with a BOM": b"\xef\xbb\xbf" + notebook(RIGHT),
    "BOM and CRLF": {"hw.py": b"\xef\xbb\xbf" + RIGHT.replace("\n", "\r\n").encode()},
    "Cyrillic comment": "# сумма\n" + RIGHT,
    "old code page": {"hw.py": "# café\n".encode("cp1252") + RIGHT.encode()},
    "magics": notebook("!pip install x\n%matplotlib inline\n%load_ext autoreload\nfiles = !ls\n" + RIGHT),
    "bare pip": notebook("pip install numpy==2.0", RIGHT),
    "modulo on its own line": notebook("%cd ..\nx = (5\n% 3)\n" + RIGHT),
    "indented cell": notebook("import math", REST, TOTAL).replace(b'"import', b'"  import'),
    "time and capture": notebook("%%time\n" + TOTAL, "%%capture out\n%%time\n" + MEAN, SPREAD),
    "line time": notebook(RIGHT.replace("sum(xs)\n", "sum(xs) * ONE\n"), "%time ONE = 1"),
    "time in a function": notebook("def total(xs):\n    answer = %time sum(xs)\n    return answer", REST),
    "pylab": notebook("%pylab inline", "def total(xs):\n    return np.sum(array(xs)) * norm([1])", REST),
    "builtins by name": notebook("from numpy import *\nsum = __builtins__.sum", RIGHT),
    "exported by an editor": "from IPython import get_ipython\n"
    f"get_ipython().run_cell_magic('time', '', {TOTAL!r})\n" + REST,
    "other cell magics": notebook("%%bash\nexit 1", "%%html\n<b>", "%%timeit\nsum([1])", RIGHT),
    "writefile": notebook("%%writefile mine.py\n" + TOTAL, "from mine import total", REST),
    "run": {"tiny.ipynb": notebook("%run mine.py", REST), "mine.py": TOTAL},
    "Colab script": "!pip install numpy\n" + RIGHT,
    "plots": notebook("import matplotlib.pyplot as plt", "plt.plot([1])\nplt.show()\ndisplay(3)", RIGHT),
    "plotting package missing": "import seaborn as sns\n"
    "def total(xs):\n    fig, (a, b) = sns.mpl.pyplot.subplots(1, 2)\n    a.plot(xs)\n    return sum(xs)\n"
    + REST,
    "import in a later cell": notebook(
        "ONE = np.ones(1)[0]\ndef total(xs: np.ndarray, one=ONE):\n    return np.sum(xs) * one",
        REST,
        "import numpy as np",
    ),
    "annotation never defined": "def total(xs: List[int]):\n    return sum(xs)\n" + REST,
    "future flag": notebook("from __future__ import annotations", "x: Nowhere = 1", RIGHT),
    "last definition": notebook(WRONG_TOTAL, RIGHT),
    "last definition, after a retried one": notebook(
        "def total(xs, one=ONE):\n    return one", RIGHT, "ONE = 1"
    ),
    "result takes the name": RIGHT + "total = total([1, 2])\n",
    "library takes the name": RIGHT + "from statistics import mean\nfrom numpy import ptp as total\n",
    "stub comes last": notebook(RIGHT, STUBS, "def total(xs):\n    pass", "def mean(xs):\n    ..."),
    "deleted": RIGHT + "del total\n",
    "wrapped": "import functools\n" + WRONG_TOTAL + REST + "total = functools.partial(sum, start=0)\n",
    "exit at the end": RIGHT + "import sys\nsys.exit(0)\n",
    "data file": "ONE = int(open('data/one.txt').read())\ndef total(xs):\n    return ONE * sum(xs)\n" + REST,
    "named like a library": {"statistics.py": "import statistics\nstatistics.fmean([1])\n" + RIGHT},
    "odd name": {"hw1 (1).IPYNB": notebook(RIGHT)},
    "helper file": {"tiny.py": "from tools import total\n" + REST, "tools.py": TOTAL},
    "in a folder": {"a/b/hw.py": "from tools import *\nopen('data/one.txt')", "a/b/tools.py": RIGHT},
    "starter yields": {"tiny.py": STUBS, "tiny.ipynb": notebook(RIGHT), "test_public.py": "def total(): 1"},
    "starter notebook yields": {"mine.py": RIGHT, "tiny.ipynb": notebook(STUBS)},
    "forbidden only imported": "import scipy.stats\nfrom not_installed.x import y\nscipy.stats.entropy([1])\n"
    + RIGHT,
    "stdout replaced": "import io, sys\nsys.stdout = io.StringIO()\n" + RIGHT,
    "dataclass": "from dataclasses import dataclass\n@dataclass\nclass A:\n    x: 'int' = 1\n" + RIGHT,
    # Files are known by what they hold.
    "notebook as JSON": {"tiny.py": STUBS, "tiny.ipynb.json": notebook(RIGHT)},
    "script as text": {"tiny.ipynb": notebook(STUBS), "tiny.py.txt": RIGHT, "notes.txt": "import it first"},
    "no ending": {"homework": RIGHT, "README.md": "Use\n```\n" + WRONG_TOTAL + "```\n"},
    "notebook named as a script": {"hw.py": notebook("%matplotlib inline", RIGHT)},
    "script named as a notebook": RIGHT.encode(),
    "helper as text": {"tiny.py": "from tools import *\n" + TIMES_ONE, "tools.py.txt": "ONE = 1"},
    "scaffold yields": {"tiny.py": SCAFFOLDS, "work.py": RIGHT},
    "UTF-16": {"hw.py": RIGHT.encode("utf-16")},
    "notebook in UTF-16": notebook(RIGHT).decode().encode("utf-16"),
    "no-break spaces": ("ONE = 'a\xa0b'.count('\\xa0')\n" + TIMES_ONE).replace("  ", "\xa0\xa0"),
    "f-string of 3.12": 'd = {"a": 1}\nONE = int(f"{d["a"]:>{2}}")\n' + TIMES_ONE,
    "type parameters": RIGHT.replace("total(xs)", "total[T](xs: list[T])"),
    # The main guard.
    "import under the guard": "def total(xs):\n    return np.sum(xs) * ONE\n"
    + REST
    + "if __name__ == '__main__':\n    import numpy as np\n    ONE = 1\n    print(input())\n",
    "all under the guard": "if __name__ == '__main__':\n" + indent("ONE = 1\n" + TIMES_ONE, "    "),
    "guard reversed": TIMES_ONE + "if __name__ != '__main__':\n    pass\nelse:\n    ONE = 1\n",
    "global set by main": TIMES_ONE
    + "def main():\n    global ONE\n    ONE = 1\nif __name__ == '__main__':\n    main()\n",
    # What Jupyter runs.
    "run a notebook": {"tiny.ipynb": notebook("%run a.ipynb", REST), "a.ipynb": notebook("%ls", TOTAL)},
    "run a variable": {"tiny.ipynb": notebook("f = 'a.py'\n%run -i $f", TIMES_ONE), "a.py": "ONE = 1"},
    "automagic": {"tiny.ipynb": notebook("run a.py", "pwd", "cd /content", TIMES_ONE), "a.py": "ONE = 1"},
    "cd": {
        "tiny.ipynb": notebook("%cd src", "from a import ONE\nopen('a.py')", TIMES_ONE),
        "src/a.py": "ONE = 1",
    },
    "cp": {
        "tiny.ipynb": notebook("!pip install x && cp src/a.txt b.py", "from b import ONE", TIMES_ONE),
        "src/a.txt": "ONE = 1",
    },
    "env": notebook("%env ONE=1", "import os\nONE = int(os.environ['ONE'])", TIMES_ONE),
    "await": notebook(
        "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0, 1))", "ONE = await task", TIMES_ONE
    ),
    "asyncio.run": notebook("import asyncio\nONE = asyncio.run(asyncio.sleep(0, 1))", TIMES_ONE),
    "last value": notebook("3 - 2", "5;", "ONE = _", TIMES_ONE),
    "captured": notebook("%%capture said\nprint(1)", "ONE = int(said.stdout)", TIMES_ONE),
    "a figure for each cell": notebook(
        "import matplotlib.pyplot as plt\nplt.plot([1])",
        "plt.plot([2])\nONE = len(plt.gca().lines)",
        TIMES_ONE,
    ),
    "progress line": notebook(PROGRESS, TIMES_ONE),
    "progress line from IPython": notebook("from IPython.display import display", PROGRESS, TIMES_ONE),
    "other display calls": notebook(
        "import IPython, sys\nfrom IPython.core.display import display, HTML\npage = IPython.display",
        "for _ in range(200_000):\n    page.clear_output(wait=True)",
        "display(HTML('a'), display_id='a').display(1)\npage.update_display(2, display_id='a')",
        "page.DisplayHandle().update(1)\npage.publish_display_data({})\nlist(page.ProgressBar(2))",
        "ONE = int(vars(sys.modules['__main__']) is globals() and display(1) is None)",
        TIMES_ONE,
    ),
    # Packages that are not here.
    "missing under try": "try:\n    import torch_like\n    import math\n    FAST = True\n"
    "except ImportError:\n    FAST = False\nONE = math.floor(1 + FAST)\n" + TIMES_ONE,
    "missing in a nested block": "import contextlib\nwith contextlib.suppress(ImportError):\n"
    "    if True:\n        import torch_like\n    ONE = 1\n" + TIMES_ONE,
    "missing in a function": "def total(xs):\n    import torch_like, math\n    return math.fsum(xs)\n" + REST,
    "progress bars": "from tqdm.notebook import tqdm\nimport tqdm.auto as auto\n"
    "def total(xs):\n    return sum(x for x in tqdm(xs, desc='a') for _ in auto.trange(1))\n" + REST,
    # The student's machine.
    "backslashes": "ONE = int(open('data\\\\one.txt').read())\n" + TIMES_ONE,
    "backslashes in parts": "name = 'one'\nONE = int(open(f'.\\\\Data\\\\{name}.txt').read())\n" + TIMES_ONE,
    "path on Drive": "ONE = int(open('/content/drive/MyDrive/hw/one.txt').read())\n" + TIMES_ONE,
    "data beside the code": "ONE = int(open('one.txt').read())\n" + TIMES_ONE,
    "data seen from above": "import numpy as np\nPATH = 'tiny/data/one.txt'\nONE = int(np.loadtxt(PATH))\n"
    + TIMES_ONE,
    "a result named like the data": "OUT = 'one.txt'\nwith open(OUT, 'w') as file:\n    file.write('2')\n"
    "ONE = int(open(OUT).read()) - int(open('data/one.txt').read())\n" + TIMES_ONE,
    "a fallback for Colab": "try:\n    from google.colab import files\n    files.upload()\n    PATH = 'x'\n"
    "except ImportError:\n    PATH = 'data/one.txt'\nONE = int(open(PATH).read())\n" + TIMES_ONE,
    "folder on a laptop": "HERE = 'C:/Users/me/hw 1/'\nONE = int(open(HERE + 'data/one.txt').read())\n"
    + TIMES_ONE,
    "parts of a path": "import os\nONE = int(open(os.getcwd() + '/data' + '/one.txt').read())\n"
    "open(os.path.join('Data', 'ONE.txt'))\n" + TIMES_ONE,
    "patterns are no paths": "import re\nONE = len(re.findall('\\\\d', '/1')) * len('\\\\')\n" + TIMES_ONE,
    "helper on Drive": {
        "tiny.py": "import sys\nsys.path.append('C:/hw/code')\nfrom a import ONE\n" + TIMES_ONE,
        "lib/a.py": "ONE = 1",
    },
    "pickle of a class in main": {
        "hw.py": "import pickle\nclass A:\n    one = 1\nONE = pickle.load(open('a.pkl', 'rb')).one\n"
        + TIMES_ONE,
        "a.pkl": b"c__main__\nA\n(tR.",
    },
    # Answers in other modules.
    "helper named like a loaded library": {
        "tiny.py": "from random import ONE, seed\nimport statistics\nstatistics.fmean([1])\n" + TIMES_ONE,
        "random.py": "ONE = 1",
    },
    "import of the answers": {"tiny.ipynb": notebook("import layers"), "layers.py": RIGHT},
    "package": {
        "mine/__init__.py": "",
        "mine/a.py": "from .base import ONE\n" + TIMES_ONE.replace(SPREAD, ""),
        "mine/b.py": SPREAD,
        "mine/base.py": "ONE = 1",
    },
    "package that gathers its answers": {
        "hw/mine/__init__.py": "from .a import total, mean, spread",
        "hw/mine/a.py": "from mine.base import ONE\n" + TIMES_ONE,
        "hw/mine/base.py": "ONE = 1",
    },
    "written and never imported": notebook("%%writefile mine.py\n" + TOTAL, REST),
    "scaffold comes last": notebook(RIGHT, SCAFFOLDS),
    "answer beside a missing package": STUBS
    + f"try:\n    import torch_like\n{indent(RIGHT, '    ')}except ImportError:\n    pass\n",
    "a cache is no reason to run main": "SEEN = None\n"
    "def total(xs):\n    global SEEN\n    return SEEN or sum(xs)\n"
    + REST
    + "if __name__ == '__main__':\n    input()\n",
    "a file for each answer": {"q1.py": TOTAL, "q2.py": MEAN, "q3.py": SPREAD},
}

UPLOAD = "from google.colab import files\nuploaded = files.upload()"
PARTLY = {
    "upload by name": notebook(UPLOAD, "ONE = int(uploaded['one.txt'])", TIMES_ONE),
    "upload of the only file": notebook(UPLOAD, "ONE = int(open(next(iter(uploaded))).read())", TIMES_ONE),
    "Python 2 print": RIGHT + 'print "done"\n',
    "bracket left open": "print(1, (2\nONE = 1\n" + TIMES_ONE,
    "docstring left open": 'def draft():\n    """Oh\n' + RIGHT.replace(":\n", ':\n    """Do it."""\n', 1),
    "stray indent": TOTAL + "  print(1)\n" + REST,
    "bad line among answers in a cell": notebook("%matplotlib inline\n" + TOTAL + "My answer is:\n" + REST),
    "bad line in a helper": {"tiny.py": "from a import ONE\n" + TIMES_ONE, "a.py": "print 'a'\nONE = 1"},
    "too deep to parse": "x = " + "-" * 100_000 + "1\n" + RIGHT,
    "missing under with": "import warnings\nwith warnings.catch_warnings():\n"
    "    import torch_like\n    ONE = 1\n" + TIMES_ONE,
    "failure under a notebook's guard": notebook(
        "if __name__ == '__main__':\n    1 / 0\n    ONE = 1", TIMES_ONE
    ),
    "Colab": notebook("from google.colab import drive\ndrive.mount('/content')\n" + RIGHT),
    "laptop path": "rows = open('/Users/me/rows.csv')\n" + RIGHT,
    "input": "name = input('Name? ')\n" + RIGHT,
    "one import of three": "import math, missing, operator\n"
    "def total(xs):\n    return operator.pos(math.fsum(xs))\n" + REST,
    "syntax error in a cell": notebook("x = 1", "\ndef broken(:", RIGHT),
    "endless statement": TOTAL + "while True:\n    pass\n" + REST,
    "many endless statements": TOTAL + "while True: pass\n" * 12 + REST,
    "sleeping statement": "import time\ntime.sleep(60)\n" + RIGHT,
    "flooding statement": "while True: print('x' * 1000)\n" + RIGHT,
    "crashing statement": "import os\nos._exit(1)\n" + RIGHT,
    "exit in the middle": TOTAL + "raise SystemExit(1)\n" + REST,
    "script code in a helper": {
        "tiny.py": "from tools import total\n" + REST,
        "tools.py": "open('C:/me.csv')\nwhile True: pass\n" + TOTAL,
    },
}

UNREADABLE = {
    "empty": ("", "is empty"),
    "cut off": (notebook(RIGHT)[:-40], "cut off"),
    "not a notebook": (b"<html>\nx = 1", "not a notebook"),
    "JSON of another kind": (b"[1, 2]", "not a notebook"),
    "nested JSON": (b'{"cells":' * 100_000, "damaged"),
    "no code": (notebook(""), "no code"),
    "binary": ({"hw.py": bytes(range(256))}, "not Python source"),
    "no code file": ({"hw.pdf": b"%PDF"}, "hw.pdf"),
    "broken beside the starter": ({"tiny.py": STUBS, "tiny.ipynb": notebook(RIGHT)[:-9]}, "cut off"),
}

OTHERS = {
    "misspelt": RIGHT.replace("def total", "def Totl"),
    "a value": "total = 12\n" + REST,
    "stubs": STUBS,
    "two versions": {"tiny.py": RIGHT, "old.py": WRONG_TOTAL + REST},
    "error in a cell": notebook("x = 1", "%%time\n%env A=1\n\ndef total(xs):\n    return xs[99]", REST),
    "package not here": "import torch_like\ndef total(xs):\n    return torch_like.sum(xs)\n" + REST,
    "needs what failed": "ONE = len(open('/Users/me/one').read())\ndef total(xs):\n    return ONE\n" + REST,
    "needs what was left out": "for ONE in iter(lambda: 1, 0): pass\n" + TIMES_ONE,
    "poor fallback": "try:\n    from torch_like import ONE\nexcept ImportError:\n    ONE = 0\n" + TIMES_ONE,
    "another assignment": "def other():\n    return 1\n",
    "curly quote": TOTAL + MEAN.replace("'empty'", "\u201cempty\u201d") + SPREAD,
    "stray tab": TOTAL + MEAN.replace("    return", "\treturn") + SPREAD,
    "scaffolds": SCAFFOLDS,
    "other scaffolds": SCAFFOLDS.replace("...", "None\n    pass"),
    "formula in a prompt": with_markdown(notebook(REST), "total = a + b\n```\ndef total(xs):\n```"),
    "only in a checkpoint": {"tiny.py": STUBS, ".ipynb_checkpoints/tiny-checkpoint.ipynb": notebook(RIGHT)},
    "only in a web page": {"tiny.py": STUBS, "tiny.html": AS_PAGE},
    "in Markdown": with_markdown(notebook(REST), f"Here:\n```python\n{TOTAL}```"),
    "commented out by Colab": REST + "\n# %%time\n" + indent(TOTAL, "# "),
    "download": notebook("!wget example.invalid/one.py", "from one import ONE", TIMES_ONE),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    unreadable = {name: submission for name, (submission, _) in UNREADABLE.items()}
    return grade_all(write_course(tmp_path_factory.mktemp("course")), CLEAN | PARTLY | unreadable | OTHERS)


@pytest.mark.parametrize("name", CLEAN)
def test_loads_cleanly(results, name):
    result = results[name]
    assert (result.status, result.load_problems, result.flags) == (Status.GRADED, (), ())
    assert scores(result) == FULL


@pytest.mark.parametrize("name", PARTLY)
def test_failing_top_level_code_costs_nothing(results, name):
    assert results[name].status is Status.PARTIAL
    assert scores(results[name]) == FULL


@pytest.mark.parametrize("name", UNREADABLE)
def test_unreadable_gets_a_reason_and_a_flag(results, name):
    assert results[name].status is Status.UNREADABLE
    assert UNREADABLE[name][1] in results[name].reason
    assert results[name].flags


def test_problems_have_their_cell_and_line(results):
    [problem] = results["syntax error in a cell"].load_problems
    assert (problem.place.cell, problem.place.source) == (2, "def broken(:")
    [problem] = results["endless statement"].load_problems
    assert (problem.place.line, "load_seconds" in problem.message) == (3, True)
    assert "only the definitions" in results["many endless statements"].load_problems[-1].message
    place = failures(results["error in a cell"], "total")[0].place
    assert (place.file, place.cell, place.line, place.source) == ("hw.ipynb", 2, 5, "return xs[99]")


@pytest.mark.parametrize(("name", "line"), [("curly quote", 5), ("stray tab", 6)])
def test_a_bad_line_costs_its_own_answer(results, name, line):
    assert scores(results[name]) == FULL | {"mean": 0}
    assert [problem.place.line for problem in results[name].load_problems] == [line]


@pytest.mark.parametrize("name", ["writefile", "formula in a prompt"])
def test_nothing_else_is_called_text_that_never_runs(results, name):
    assert results[name].notes == ()


def test_a_second_definition_is_mentioned(results):
    assert results["last definition"].notes == (
        "total is defined 2 times. The last one, in cell 2, was graded.",
    )


def test_a_misspelt_name_is_recognised(results):
    failure = failures(results["misspelt"], "total")[0]
    assert failure.kind is Kind.MISSING and "Totl" in failure.summary
    assert scores(results["misspelt"]) == FULL | {"total": 0}


def test_a_value_in_place_of_a_function_is_recognised(results):
    failure = failures(results["a value"], "total")[0]
    assert failure.kind is Kind.MISSING and "not a function" in failure.summary
    assert scores(results["a value"]) == FULL | {"total": 0}


def test_staff_are_told_when_an_answer_may_need_what_did_not_load(results):
    question, cause = results["needs what failed"].flags
    assert question.startswith("total fails on an undefined name") and "line 1: FileNotFoundError" in cause


def test_stubs_are_recognised(results):
    assert {failure.kind for name in FULL for failure in failures(results["stubs"], name)} == {Kind.STUB}
    assert results["stubs"].earned == 0


def test_the_graded_file_is_named(results):
    assert results["starter yields"].file == "tiny.ipynb"
    assert "tiny.ipynb was graded" in results["starter yields"].notes[0]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("two versions", "old.py holds other answers"),
        ("package not here", "neither installed nor handed in"),
        ("another assignment", "none of the answers"),
        ("Python 2 print", "hw.py, line 9 does not parse"),
        ("stubs", "looks like the starter"),
        ("scaffolds", "looks like the starter"),
        ("other scaffolds", "looks like the starter"),
        ("only in a checkpoint", "total is written in .ipynb_checkpoints/tiny-checkpoint.ipynb"),
        ("only in a web page", "total is written in tiny.html"),
        ("in Markdown", "total is written in cell 2 of hw.ipynb, a Markdown cell"),
        ("commented out by Colab", "total is written in the comments from line 8"),
        ("poor fallback", "went on without torch_like"),
        ("download", "downloads a file"),
        ("needs what was left out", "was left out at hw.py, line 1"),
    ],
)
def test_doubt_is_flagged_for_staff(results, name, words):
    assert words in " ".join(results[name].flags)
