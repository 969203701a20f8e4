"""`verify` on assignments with known faults."""

import re
import tomllib
from textwrap import dedent

import pytest
from masters import course_with
from support import autograder, write_files

from autograder.authoring.verify.mutation import Mutation
from autograder.authoring.verify.verify import Verification
from autograder.authoring.verify.wrappers import rewrapped
from autograder.course import Assignment, Config
from autograder.sandbox.host import missing_features

FLAWED = {
    "assignments/flawed/assignment.toml": 'title = "Flawed"\n[limits]\ncall_seconds = 1',
    "assignments/flawed/handout.md": "Hint: `[value * 2 for value in values]`.",
    "assignments/flawed/test_public.py": """
        from autograder import assert_same, question

        @question("double", points=9)
        def test_by_type(student):
            assert student.double([1, 2]) == [2, 4]

        @question("total")
        def test_total(student):
            assert_same(student.total([1, 2]), 3)

        @question("slow")
        def test_slow(student):
            assert_same(student.slow(), 7)

        @question("pick", points=0)
        def test_pick(student):
            assert str(student.pick).lower() == "c"
    """,
    "assignments/flawed/test_hidden.py": """
        import secrets
        from autograder import assert_same, question

        NUMBER = secrets.randbits(40)
        @question("total")
        def test_unseeded(student):
            assert_same(student.total([NUMBER]), NUMBER)

        @question("zero")
        def test_zero(student):
            assert student.zero([]) == 0
    """,
    "reference/flawed/solution.py": """
        import time

        def double(values):
            return [value * 2 for value in values]

        def total(values):
            return sum(values)

        def zero(values):
            return len(values)

        def slow():
            start = time.process_time()
            while time.process_time() < start + 0.4:
                pass
            return 7

        pick = "c"
    """,
    "reference/flawed/alternatives/wrong.py": "def double(values):\n    return values",
    "reference/flawed/mistakes/uncaught.py": '"""T.\n\nH."""\ndef double(values):\n    return [2, 4]',
    "reference/flawed/mistakes/twin_a.py": '"""T.\n\nH."""\ndouble = lambda v: [x + 1 for x in v]',
    "reference/flawed/mistakes/twin_b.py": '"""T.\n\nH."""\ndouble = lambda v: [1 + x for x in v]',
    "reference/flawed/mistakes/silent.py": '"""T."""\ndef double(values):\n    return values * 2',
}


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    course = write_files(tmp_path_factory.mktemp("flawed"), FLAWED)
    done = autograder("release", "assignments/flawed", "--quick", "--out", "out", cwd=course, expect=1)
    assert not (course / "out").exists()
    return re.split(r"\n  (?=\S)", done.stdout)


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("well inside the limits", "test_public.py:12: test_slow"),
        ("Alternatives", "alternatives/wrong.py: fails assignments/flawed/test_public.py:4: test_by_type"),
        ("Right results pass as tuples", "solution.py: with its results as tuples, fails"),
        ("non-answers", "`return 0`: passes assignments/flawed/test_hidden.py:10: test_zero"),
        ("quiz's key", "test_pick rejects a wrong option"),
        ("lookup table", "test_by_type (9)"),
        ("Known mistakes", "uncaught.py: gets full marks"),
        ("Known mistakes", "twin_a.py: is "),
        ("Known mistakes", "silent.py: has no hint"),
        ("Two runs", "test_hidden.py:6: test_unseeded differs"),
        ("The release holds", "handout.html would give away `double` of reference/flawed/solution.py:3"),
    ],
)
def test_each_fault_fails_its_claim(findings, claim, evidence):
    [finding] = [finding for finding in findings if claim in finding.partition("\n")[0]]
    assert finding.startswith("FAIL")
    assert evidence in finding


def test_claims_that_hold_are_not_blamed(findings):
    assert any(finding.startswith("ok    The reference gets full marks") for finding in findings)
    assert any(finding.startswith("ok    The public tests run") for finding in findings)


def test_dependent_questions_and_broken_assignments_are_all_reported(tmp_path):
    write_files(
        tmp_path,
        {
            "assignments/typo/assignment.toml": 'title = "T"\n[limits]\ncall_secs = 1',
            "assignments/chained/assignment.toml": 'title = "T"\nfollow_through = false',
            "assignments/chained/handout.md": "Text.",
            "assignments/chained/notes.txt": "2",
            "assignments/chained/test_public.py": """
                from pathlib import Path
                from autograder import assert_same, question

                @question("up")
                def test_up(student):
                    assert_same(student.up(1), int(Path(__file__).with_name("notes.txt").read_text()))

                @question("down")
                def test_round_trip(student):
                    assert_same(student.down(student.up(5)), 5)
            """,
            "reference/chained/solution.py": "def up(x):\n    return x + 1\ndef down(x):\n    return x - 1",
        },
    )
    out = autograder("verify", "assignments/typo", "assignments/chained", cwd=tmp_path, expect=1).stdout
    assert "assignment.toml:3" in out
    assert "chained/test_public.py:10: a test of `down` uses `student.up`" in out
    assert "FAIL  The public tests run without the reference" in out
    assert "Not fit to release: assignments/typo, assignments/chained" in out


LOOPS = {
    "assignments/loops/assignment.toml": 'title = "Loops"\n[limits]\ncall_seconds = 3600',
    "assignments/loops/handout.md": "Text.",
    "assignments/loops/test_public.py": """
        from autograder import assert_same, question

        @question("peak", points=0)
        def test_one(student):
            assert_same(student.peak([7]), 7)
    """,
    "assignments/loops/test_hidden.py": """
        import pytest
        from autograder import assert_same, question

        @question("peak")
        @pytest.mark.parametrize("values", [[1], [3, 1], [1, 3], [1, 2, 5], [1, 5, 2], [2, 9, 4, 3]])
        def test_peak(student, values):
            assert_same(student.peak(values), max(values))
    """,
    "reference/loops/solution.py": """
        def peak(values):
            if len(values) > 100:
                return max(values)
            best, left = values[0], len(values)
            while left:
                left -= 1
                if values[left] > best:
                    best = values[left]
            return best
    """,
}


def test_a_survivor_is_shown_then_marked_and_the_marking_outlives_edits(tmp_path):
    """Some of these mutants never end, and the assignment would allow each an hour."""
    write_files(tmp_path, LOOPS)
    out = autograder("verify", "assignments/loops", cwd=tmp_path, expect=1).stdout
    assert re.search(r"FAIL  Mutants: .*80% needed", out)
    assert "reference/loops/solution.py:7: peak keeps full marks" in out
    assert "- if values[left] > best:\n            + if values[left] >= best:" in out
    entries = dedent(out[out.index("        [[mutant]]") : out.rindex('reason = ""')]) + 'reason = ""\n'
    assert {entry["where"] for entry in tomllib.loads(entries)["mutant"]} == {"peak"}

    stale = '[[mutant]]\nwhere = "gone"\nbefore = "a"\nafter = "b"\nreason = "Was so."\n'
    solution, markings = (
        tmp_path / "reference/loops/solution.py",
        tmp_path / "reference/loops/equivalent.toml",
    )
    solution.write_text("# A comment.\n\n" + solution.read_text().replace("] > best", "]>best"))
    markings.write_text(stale + entries.replace('reason = ""', 'reason = "The same value."'))
    out = autograder("verify", "assignments/loops", "--strict", cwd=tmp_path, expect=1).stdout
    assert "keeps full marks" not in out
    assert "equivalent.toml:1: stale, as there is no such mutant" in out


@pytest.mark.parametrize(
    ("caught", "survivors", "stale", "fit", "strictly"),
    [(0, 0, 0, True, True), (4, 1, 0, True, False), (3, 1, 0, False, False), (4, 0, 1, True, False)],
)
def test_how_many_survivors_block_a_release(caught, survivors, stale, fit, strictly):
    mutation = Mutation(None, caught, 9, [...] * survivors, [...] * stale)
    verification = Verification(Assignment("a", None, None, Config("A")), (), [], mutation, {})
    assert (verification.is_fit(strict=False), verification.is_fit(strict=True)) == (fit, strictly)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("assert student.f().round(1) == 1", "A NumPy number from the student arrives as Python's own"),
        ("assert type(student.C()) is student.C", "Use isinstance"),
    ],
)
def test_a_line_that_passes_only_under_plain_pytest_is_shown_with_the_reason(tmp_path, line, reason):
    solution = "import numpy as np\nclass C:\n    x = 1\ndef f():\n    return np.float64(1)"
    course_with(tmp_path, {"solution.py": solution}, {"q": line})
    out = autograder("verify", "assignments/a", "--quick", cwd=tmp_path, expect=1).stdout
    assert "test_public.py:4: " in out
    assert f"`{line}` passes under plain pytest. " in out
    assert reason in out


@pytest.mark.skipif(bool(missing_features()), reason="needs the sandbox")
def test_a_known_mistake_is_confined_and_a_ban_spares_the_wrappers(tmp_path):
    """This reference also cannot run twice in one process."""
    mistake = f"""
        "T.\\n\\nH."
        from contextlib import suppress
        with suppress(OSError):
            open({str(tmp_path / "stray")!r}, "w").close()
        def f(x):
            return [x]
    """
    only_once = "import multiprocessing\nmultiprocessing.set_start_method('spawn')"
    reference = {"solution.py": f"{only_once}\ndef f(x):\n    return [x, x]", "mistakes/once.py": mistake}
    config = '[packages]\nforbidden = ["numpy.array", "tuple"]\n[waive]\nlookup_table = "A lab."'
    course_with(tmp_path, reference, {"f": "assert list(student.f(2)) == [2, 2]"}, config)
    assert "ok    Known mistakes" in autograder("verify", "assignments/a", "--jobs", "1", cwd=tmp_path).stdout
    assert not (tmp_path / "stray").exists()


def test_a_quick_run_blames_no_test_for_the_inputs_that_it_left_out(tmp_path):
    tests = """
        from hypothesis import example, given, strategies as st
        from autograder import question

        @question("f")
        @example(0)
        @example(1)
        @example(2)
        @example(3)
        @example(4)
        @given(st.integers(5, 9))
        def test_f(student, x):
            assert student.f(x) == (x > 4)
    """
    course_with(tmp_path, {"solution.py": "def f(x):\n    return x > 4"}, {}, **{"test_public.py": tests})
    assert (
        "a passes the quick checks" in autograder("verify", "assignments/a", "--quick", cwd=tmp_path).stdout
    )


def test_an_alternative_that_fails_only_as_tuples_is_found(tmp_path):
    reference = {
        "solution.py": "import numpy as np\ndef f(x):\n    return np.array([x, x])",
        "alternatives/plain.py": "def f(x):\n    return [x, x]",
    }
    course_with(tmp_path, reference, {"f": "import numpy as np; assert np.all(student.f(2) == [2, 2])"})
    out = autograder("verify", "assignments/a", "--jobs", "1", cwd=tmp_path, expect=1).stdout
    assert "alternatives/plain.py: with its results as tuples, fails" in out


@pytest.mark.parametrize("header", ["def pair(self, x):", "@staticmethod\n    def pair(x):"])
def test_a_class_is_not_judged_as_it_stood_before_it_was_wrapped(tmp_path, header):
    solution = f"class C:\n    {header}\n        return [x, x]"
    course_with(tmp_path, {"solution.py": solution}, {"C": "assert student.C().pair(2) == [2, 2]"})
    out = autograder("verify", "assignments/a", "--jobs", "1", cwd=tmp_path, expect=1).stdout
    assert "solution.py: with its results as tuples, fails" in out


@pytest.mark.parametrize(
    ("members", "call"),
    [
        ("@staticmethod\n    def pair(x):\n        return [x, x]", "C.pair({})"),
        ("@classmethod\n    def pair(cls, x):\n        return [x, x]", "C.pair({})"),
        ("def __call__(self, x):\n        return [x, x]", "C()({})"),
        ("def __init__(self, x):\n        self.pair = [x, x]", "C({}).pair"),
    ],
)
def test_a_lookup_table_of_any_class_earns_just_the_public_cases(tmp_path, members, call):
    test = "from autograder import *\n@question('C', points={0})\ndef test_{0}(student):\n    {1}"
    checks = {n: test.format(n, f"assert_same(student.{call.format(n)}, [{n}, {n}])") for n in (2, 3)}
    tests = {"test_public.py": checks[2], "test_hidden.py": checks[3]}
    course_with(tmp_path, {"solution.py": f"class C:\n    {members}"}, {}, **tests)
    out = autograder("verify", "assignments/a", "--quick", cwd=tmp_path, expect=1).stdout
    assert "the lookup table: earns 2 of 5 points" in out


def test_what_torch_takes_from_a_static_method_keeps_its_type():
    torch = pytest.importorskip("torch")

    class Product(torch.autograd.Function):
        @staticmethod
        def forward(context, x, y):
            context.save_for_backward(y, x)
            return x * y

        @staticmethod
        def backward(context, gradient):
            return tuple(gradient * other for other in context.saved_tensors)

    x = torch.tensor(2.0, requires_grad=True)
    rewrapped(Product, "generators").apply(x, torch.tensor(3.0)).backward()
    assert x.grad == 3
