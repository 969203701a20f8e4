"""What is said of wrong answers that no known mistake fits, in grading and in a released folder."""

import json

import pytest
from clue_course import SOLUTION, mean, write_course
from msgspec.structs import replace
from support import autograder

from autograder.authoring.release.contents import release_files
from autograder.authoring.solution import Solution
from autograder.course import load_assignment
from autograder.course.config import Gradescope
from autograder.files import write_tree
from autograder.gradescope.history import CountedScore
from autograder.gradescope.report import graded
from autograder.judge.explain import outputs_of
from autograder.judge.feedback import sealed
from autograder.judge.grader import AssignmentGrader
from autograder.remote.calls import Call
from autograder.reports.pages import template
from autograder.reports.terminal import result_lines
from autograder.results import for_student
from autograder.sandbox.process import Confinement, Mode
from autograder.workers.grader import Job

RUNNING = "def running(xs):\n    out = [sum(xs[: end + 1]) for end in range(len(xs))]\n    return {}\n"
SCALER = "class Scaler:\n    def __init__(self, k): self.k = k\n    def apply(self, x): return -x * self.k\n"
LEAK = "def mean(xs):\n    raise type(f'Input{xs}', (Exception,), {})(xs)\n"

# The question, the answer, and the whole of what is said. None of it may be said of other answers.
ANSWERS = {
    "half": ("mean", mean("sum(xs) / len(xs) / 2"), "Your result is always half of the right one."),
    "n - 1": (
        "mean",
        mean("sum(xs) / max(len(xs) - 1, 1)"),
        "Wherever a test found your result wrong, it is the right one times n / (n - 1), "
        "where n is the length of `xs`.",
    ),
    "rounded": (
        "mean",
        mean("round(sum(xs) / len(xs), 2)"),
        "Wherever a test found your result wrong, it is the right one, rounded.",
    ),
    "sizes": (
        "mean",
        mean("sum(map(abs, xs)) / len(xs)"),
        "Your code acts as if the minus signs in `xs` had been dropped.",
    ),
    "positives": (
        "mean",
        mean("sum(x for x in xs if x > 0) / len(xs)"),
        "Wherever a test found your result wrong, it is too high. "
        "In the tests, that happens only where `xs` has negative numbers.",
    ),
    "half, sometimes": (
        "mean",
        mean("sum(xs) / len(xs) / (2 if len(xs) > 5 else 1)"),
        "Wherever a test found your result wrong, it is half of the right one. "
        "In the tests, that happens only where `xs` is long.",
    ),
    "crash": (
        "mean",
        mean("sum(xs) / len(xs) + 0 * xs[1]"),
        "Your code raises IndexError where it should return a result. "
        "In the tests, that happens only where `xs` has just one item.",
    ),
    "no error": (
        "mean",
        mean("sum(xs) / len(xs)", "return None"),
        "Your code returns None where it should raise ValueError. "
        "In the tests, that happens only where `xs` is empty.",
    ),
    "text": (
        "mean",
        mean("str(sum(xs) / len(xs))"),
        "Your result is always a string, and should be a single number.",
    ),
    "leak": (
        "mean",
        LEAK,
        "Your code raises an error where it should return a result. "
        "Your code raises another kind of error where it should raise ValueError. "
        "In the tests, that happens only where `xs` is empty.",
    ),
    "reversed": (
        "running",
        RUNNING.format("out[::-1]"),
        "Wherever a test found your result wrong, it has the right items in reverse order.",
    ),
    "one short": (
        "running",
        RUNNING.format("out[:-1]"),
        "Wherever a test found your result wrong, it is right but for its last item, which is missing.",
    ),
    "remainder": (
        "parts",
        "def parts(n, k):\n    return [n // k] * k\n",
        "The tests found your result wrong only where dividing `n` by `k` leaves a remainder.",
    ),
    "1 for 0, which many formulas give": (
        "running",
        RUNNING.format("[total or 1 for total in out]"),
        "The tests found your result wrong only where `xs` holds nothing but 0.",
    ),
    "none": (
        "parts",
        "def parts(n, k):\n    k = n\n",
        "Your result is always None, and should be a sequence.",
    ),
    "unseeded": (
        "shuffled",
        "import random\ndef shuffled(n, seed):\n    return random.sample(range(n), n)\n",
        "Called twice with the same arguments, your code gave two different results.",
    ),
    "one seed": (
        "shuffled",
        "import random\ndef shuffled(n, seed):\n    return random.Random(42).sample(range(n), n)\n",
        "Your result stays the same whatever value `seed` is given.",
    ),
    "one part": (
        "ends",
        "def ends(xs):\n    return min(xs), max(xs) + 1\n",
        "Wherever a test found your result wrong, it is right but for its second part. "
        "What is wrong there is 1 more than the right one.",
    ),
    "method": (
        "Scaler",
        SCALER,
        "Wherever a test found a method's result wrong, it has the right size and the wrong sign.",
    ),
    "short variable": (
        "squares",
        "squares = [n * n for n in range(1, 20)]",
        "Your `squares` has one item too few.",
    ),
    # Nothing true can be said of these, or what could be would give the answer away.
    "one chance half": (
        "mean",
        mean("sum(xs) / len(xs) / (2 if xs == [4242, 1717, 3] else 1) + (len(xs) == 4) * xs[0] % 7"),
        "",
    ),
    "hidden number": ("rate", "rate = 0.75", ""),
    "quiz": ("choice", "choice = 'c'", ""),
    "named": ("mean", mean("100 * sum(xs) / len(xs)"), ""),
}


def job(question, source, **options):
    return Job({"hw.py": source.encode()}, questions=(question,), **options)


def only(result):
    [question] = result.questions
    return question


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    assignment = load_assignment(write_course(tmp_path_factory.mktemp("clues")))
    with AssignmentGrader(assignment, Confinement(Mode.CONFINED), 1) as opened:
        yield assignment, opened


@pytest.fixture(scope="module")
def results(grader):
    return dict(grader[1].grade((name, job(*answer[:2])) for name, answer in ANSWERS.items()))


@pytest.fixture(scope="module")
def release(grader, tmp_path_factory):
    assignment, opened = grader
    solution = Solution(assignment, [question.id for question in opened.questions])
    files = release_files(solution, opened.questions, opened.limits) | {sealed.FILE: opened.sealed_mistakes()}
    folder = tmp_path_factory.mktemp("released") / "clues"
    write_tree(folder, files)
    return folder


@pytest.fixture(scope="module")
def checked(release):
    answers = {
        "named": mean("100 * sum(xs) / len(xs)"),
        "named, and no error": mean("100 * sum(xs) / len(xs)", "return 0"),
        "half": mean("sum(xs) / len(xs) / 2"),
    }
    with AssignmentGrader(load_assignment(release), Confinement(Mode.CONFINED), 1) as opened:
        return {
            name: only(one) for name, one in opened.grade((k, job("mean", v)) for k, v in answers.items())
        }


def terminal_text(result, **options):
    return "\n".join(text for text, _ in result_lines(result, **options))


def page_text(result):
    return str(template("question.html").module.findings(only(result), False))


@pytest.mark.parametrize("name", ANSWERS)
def test_clue(results, name):
    question = only(for_student(results[name], reveal=False))
    assert question.earned < question.possible
    assert " ".join(question.clues) == ANSWERS[name][2]


def test_clues_change_no_verdict(grader, results):
    names = ["half", "crash", "unseeded"]
    plain = dict(grader[1].grade((name, job(*ANSWERS[name][:2], diagnose=False)) for name in names))
    for name in names:
        assert only(plain[name]) == replace(only(results[name]), clues=())


def test_a_gap_left_in_given_code_is_named_and_gets_no_clue(grader):
    code = "def mean(xs):\n    n = len(xs)\n    raise NotImplementedError\n"
    [(_, result)] = grader[1].grade([(None, job("mean", code))])
    question = only(result)
    assert question.clues == ()
    assert "not written yet" in question.verdicts[0].failure.summary


def test_a_right_answer_that_chooses_otherwise_is_told_nothing(grader):
    source = SOLUTION.replace("part < n % k", "k - part <= n % k")
    [(_, result)] = grader[1].grade([(None, Job({"hw.py": source.encode()}))])
    assert all(one.earned == one.possible and not one.clues for one in result.questions)


def test_an_assignment_that_holds_hints_back_gives_no_clue(tmp_path):
    assignment = load_assignment(write_course(tmp_path, "hints_need_reveal = true"))
    with AssignmentGrader(assignment, Confinement(Mode.CONFINED), 1, only=["mean"]) as opened:
        [(_, result)] = opened.grade([(None, job(*ANSWERS["half"][:2]))])
        assert json.loads(opened.sealed_mistakes()) == {"hints": {}, "parameters": {}, "is_quiz": True}
    assert only(result).earned == 0 and not only(result).clues


def test_every_output_shows_the_clue(results):
    result, clue = results["half"], ANSWERS["half"][2]
    assert f"Clue: {clue}" in terminal_text(result)
    assert f"<b>Clue:</b> {clue}" in page_text(result)
    public = replace(result, questions=(replace(only(result), clues=()),))
    report = graded(public, result, "", CountedScore(result.earned), Gradescope())
    assert [(one.visibility, one.output) for one in report.tests if "Clue" in one.output] == [
        ("after_published", f"Clue: {clue}")
    ]


def test_check_names_a_mistake_from_its_behaviour(checked):
    for name in ("named", "named, and no error"):
        [mistake] = checked[name].mistakes
        assert (mistake.title, mistake.hint) == ("You give a percentage.", "Leave the factor of 100 out.")


def test_check_says_no_more_than_one_example_shows(checked):
    assert not checked["half"].mistakes
    assert checked["half"].clues == (
        "On the one input where a test found your result wrong, it is half of the right one.",
    )


def test_the_release_holds_no_hint_in_the_clear_and_none_for_a_quiz(release):
    """Nor one for the `running` that returns `[]`, as many other slips would."""
    held = sealed.read_sealed(release)
    assert {question for question, hints in held.hints.items() if hints} == {"mean"}
    [hint] = held.hints["mean"].values()
    assert b"percentage" not in hint and "675" not in (release / sealed.FILE).read_text().replace(
        *held.hints["mean"], ""
    )


def test_check_says_why_a_test_that_was_passed_does_not_count(release):
    (release / "half.py").write_text(mean("sum(xs) / len(xs) / 2"))
    shown = autograder("check", "half.py", "mean", cwd=release, expect=1).stdout
    after_title = shown.partition("FAIL  No numbers raise ValueError.")[2]
    assert "counts once `mean` gets a value right" in after_title
    assert "Clue: On the one input" in shown


def test_a_tests_hint_says_what_it_checks_and_yields_to_a_named_mistake(results):
    assert "What this test checks: Return a number, not True" in terminal_text(results["half"])
    for text in (terminal_text(results["named"]), page_text(results["named"])):
        assert "Likely mistake: You give a percentage." in text and "not True" not in text


def test_comparisons_are_put_in_words(results):
    assert only(results["none"]).verdicts[0].failure.expected == "anything but None"
    for verdict in only(results["unseeded"]).verdicts[:2]:
        failure = verdict.failure
        assert failure.summary.startswith("The same call must give the same result")
        assert not failure.expected and len(set(failure.actual.splitlines())) == 2


def test_wrong_answers_are_alike_however_they_lay_out_a_cache():
    def outputs(cache):
        calls = [Call("forward", (3.0,), result=(9.0, cache)), Call("backward", (1.0, cache), result=3.0)]
        return outputs_of(calls, (3.0, 6.0))

    assert outputs([3.0]) == outputs({"x": 3.0, "out": 9.0}) == [3.0]


def test_a_long_call_is_shortened_and_whole_on_request(results):
    result = results["reversed"]
    short, page = terminal_text(result, whole=False), page_text(result)
    assert "running([1000, 1001, 1002, 1003, 1004, 1005, ... 194 more])" in short
    assert "1199" not in short and "check --full" in short
    assert "1198, 1199])" in terminal_text(result, whole=True)
    assert page.index("... 194 more])") < page.index("<details>") < page.index("1198, 1199])")
