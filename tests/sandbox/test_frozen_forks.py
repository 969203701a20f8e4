"""Sessions that are thawed from frozen forks, which must behave as those that are loaded again."""

import os
from contextlib import ExitStack, closing
from functools import partial
from importlib.util import find_spec
from textwrap import dedent

import psutil
import pytest
from sandbox_hosts import is_gone, need_second_user, soon

from autograder.limits import Limits
from autograder.remote.connection import Stop
from autograder.remote.session import Session
from autograder.sandbox import open_launcher
from autograder.sandbox.process import Confinement, Mode
from autograder.wire.loading import Load, StandIn

LIMITS = Limits(call_seconds=0.4, memory_mb=100, processes=10, disk_mb=4)
# `load_id` tells one run of the top-level code from another.
ANSWERS = """
import os, threading, time
LOAD_ID = os.urandom(8).hex()
def load_id(): return LOAD_ID
def run(source): return eval(source)
def hang():
    while True: pass
"""
SLOW = "end = time.process_time() + 0.12\nwhile time.process_time() < end: pass"
THREE_VALUES = "x = 1", "check('x')", "x = 2", "y = x * 10", "check('y')", "y = 3"


@pytest.fixture(scope="module")
def launchers():
    with ExitStack() as stack:
        opened = {}

        def launcher(mode):
            if mode not in opened:
                opened[mode] = stack.enter_context(
                    closing(open_launcher("autograder.runner.entry", Confinement(mode)))
                )
            return opened[mode]

        yield launcher


@pytest.fixture
def keep():
    with ExitStack() as stack:
        yield lambda session: stack.enter_context(closing(session))


@pytest.fixture
def load(launchers, keep):
    def load(*cells, mode=Mode.CONFINED, limits=LIMITS, warm=()):
        sources = list(enumerate(map(dedent, ["def check(name): pass", ANSWERS, *cells]), 1))
        order = Load({}, "hw.ipynb", sources, ("load_id", "run", "hang", "f", "x", "y"), ("x", "y"), ())
        return keep(Session(partial(launchers(mode).start, limits, warm), order, limits))

    return load


def ask(session, name, *args):
    session.conversation.begin_test(60, may_change_arguments=False)
    answer = getattr(session.student, name)
    result = answer(*args) if callable(answer) else answer
    session.conversation.end_test()
    return result


def failure_of(session, name, *args):
    with pytest.raises(Stop) as stop:
        ask(session, name, *args)
    return stop.value.failure.summary


def checked(session, question):
    return session.loaded.finished.histories[question].checked.key


@pytest.mark.parametrize("mode", list(Mode))
def test_moments_are_the_same_with_and_without_forks(mode, load, keep):
    if mode is Mode.UNPRIVILEGED:
        need_second_user()
    end = load(SLOW, *THREE_VALUES, mode=mode)
    at_x, at_y = (keep(end.at(checked(end, question))) for question in "xy")
    assert [ask(one, "x") for one in (at_x, at_y, end, at_x)] == [1, 2, 2, 1]
    assert [ask(one, "y") for one in (at_y, end)] == [20, 3]
    loads = {ask(one, "load_id") for one in (end, at_x, at_y)}
    assert len(loads) == (3 if mode is Mode.SPAWNED else 1)


@pytest.mark.parametrize(
    ("source", "reason"),
    [("hang()", "call_seconds"), ("os._exit(1)", "crashed"), ("len(b'x' * 2**27)", "memory_mb")],
)
def test_a_lost_runner_is_replaced_without_loading_again(source, reason, load):
    session = load(SLOW, "seen = []")
    first = ask(session, "load_id")
    for _ in range(2):
        ask(session, "run", "seen.append(1)")
        assert reason in failure_of(session, "run", source)
        assert (ask(session, "load_id"), ask(session, "run", "seen")) == (first, [])


@pytest.mark.parametrize(
    ("source", "limit"),
    [
        ("[threading.Timer(5, int).start() for _ in range(12)]", "processes"),
        ("[open(name, 'wb').write(bytes(2**21)) for name in 'abc']", "disk_mb"),
    ],
)
def test_a_thawed_fork_is_held_to_the_limits_and_costs_its_neighbours_nothing(source, limit, load, keep):
    end = load(SLOW, *THREE_VALUES)
    fork = keep(end.at(checked(end, "x")))
    assert limit in failure_of(fork, "run", source)
    assert (ask(end, "y"), ask(fork, "x"), ask(end, "run", "os.path.exists('a')")) == (3, 1, False)


def test_a_thawed_fork_is_confined(load, keep, tmp_path):
    fork = keep(load(SLOW).again())
    for source in (
        f"open({__file__!r})",
        f"open({str(tmp_path / 'x')!r}, 'w')",
        f"os.kill({os.getpid()}, 0)",
    ):
        with pytest.raises(PermissionError):
            ask(fork, "run", source)


def test_forks_are_not_charged_to_the_student(load, keep):
    """Twelve of them, which keep 40 MB each, against limits of ten processes and 100 MB."""
    steps = [
        cell
        for n in range(12)
        for cell in (f"x = {n}; held = None; held = b'%d' % x * 40_000_000", "check('x')")
    ]
    session = load(SLOW, "y = 7", "check('y')", *steps, "time.sleep(0.3)")
    assert not session.loaded.problems
    assert (ask(keep(session.at(checked(session, "y"))), "y"), ask(session, "x")) == (7, 11)
    warm = psutil.Process(ask(keep(session.at(checked(session, "y"))), "run", "os.getsid(0)")).parent()

    def held():
        alive = [one for one in warm.children(recursive=True) if not is_gone(one.pid)]
        return sum(one.memory_full_info().uss > 35e6 for one in alive)

    assert soon(lambda: held() <= 3)


def test_time_in_one_fork_is_not_charged_to_another(load, keep):
    session = load(SLOW)
    ask(session, "load_id")
    assert "call_seconds" in failure_of(keep(session.again()), "hang")
    session.conversation.begin_test(60, may_change_arguments=False)
    session.student.load_id()
    assert session.conversation.end_test() < 0.3


def test_a_run_that_is_shown_cannot_learn_a_hidden_input(load, keep):
    session = load(SLOW, "reader, writer = os.pipe()")
    first = ask(session, "load_id")
    assert ask(keep(session.again()), "load_id") == first
    session.expose()
    ask(session, "run", "os.write(writer, b'hidden')")
    assert ask(keep(session.again(shown=False)), "run", "os.read(reader, 3)") == b"hid"
    ask(session, "run", "open('note', 'w').write('hidden')")
    shown = keep(session.again())
    assert ask(shown, "run", "os.path.exists('note')") is False
    assert ask(shown, "run", "__import__('select').select([reader], [], [], 0)[0]") == []


def test_a_moment_has_its_files_as_they_were(load, keep):
    write = "with open('out.txt', 'w') as file: file.write({!r})".format
    session = load(SLOW, write("first"), "x = 1", "check('x')", write("second"))
    assert ask(keep(session.at(checked(session, "x"))), "run", "open('out.txt').read()") == "first"


def test_each_fork_reads_an_open_file_from_its_own_position(load, keep):
    session = load(SLOW, "with open('a', 'w') as f: f.write('abc')", "f = open('a', 'rb', 0); f.read(1)")
    assert ask(session, "run", "f.read(1)") == b"b"
    fork = keep(session.again())
    assert (ask(fork, "run", "f.read()"), ask(session, "run", "f.read()")) == (b"bc", b"c")
    assert ask(fork, "load_id") == ask(session, "load_id")


@pytest.mark.parametrize("pool", ["ThreadPool", "Pool"])
def test_code_that_keeps_workers_is_loaded_again(pool, load):
    session = load(SLOW, f"import multiprocessing.pool; pool = multiprocessing.pool.{pool}(1)")
    assert "crashed" in failure_of(session, "run", "os._exit(1)")
    assert ask(session, "run", "pool.map(abs, [-1])") == [1]


@pytest.mark.parametrize(("between", "is_one"), [("x", True), ("x, SHOWN", True), ("len(x)", False)])
def test_showing_an_answer_before_its_check_adds_no_moment(between, is_one, load):
    session = load("SHOWN = 0", f"x = [1]\n{between}", "check('x')", "y = len(x)")
    history = session.loaded.finished.histories["x"]
    assert (history.defined == history.checked) == is_one


def test_closing_the_sessions_ends_every_fork(load):
    session = load(SLOW, *THREE_VALUES)
    family = psutil.Process(ask(session, "run", "os.getpid()")).children(recursive=True)
    with closing(session.again()) as fork:
        session.close()
        assert ask(fork, "y") == 3
        family.append(psutil.Process(ask(fork, "run", "os.getpid()")))
    assert len(family) > 2 and soon(lambda: all(is_gone(one.pid) for one in family))


def test_stand_ins_are_used_by_later_code_also_after_a_crash(load, keep):
    session = load("def f(): return 1", SLOW, "y = f() * 10")
    replaced = keep(session.with_stand_ins({"f": StandIn(lambda: 5, "f")}))
    assert "crashed" in failure_of(replaced, "run", "os._exit(1)")
    assert (ask(replaced, "y"), ask(replaced, "run", "f()"), ask(session, "y")) == (50, 5, 10)


@pytest.mark.parametrize(("stand_in", "use", "loads"), [(lambda: 5, "f()", 1), (lambda: lambda: 5, "g()", 2)])
def test_moments_with_stand_ins_are_thawed_unless_the_judge_holds_part_of_them(
    stand_in, use, loads, load, keep
):
    session = load("def f(): return int", SLOW, "g = f()", "x = 1", "check('x')", "x = 2")
    end = keep(session.with_stand_ins({"f": StandIn(stand_in, "f")}))
    earlier = keep(end.at(checked(end, "x")))
    assert (ask(earlier, "x"), ask(earlier, "run", use)) == (1, 5)
    assert len({ask(end, "load_id"), ask(earlier, "load_id")}) == loads


def test_a_slow_statement_is_left_out_until_more_room_is_asked_for(load, keep):
    slow = "def train():\n    while time.process_time() < 0.7: pass\n    return 1"
    session = load(slow, "x = train()", "y = 2", limits=Limits(first_try_seconds=0.2))
    assert [problem.place.source for problem in session.loaded.left_out] == ["x = train()"]
    roomy = keep(session.with_more_room())
    assert (ask(roomy, "x"), roomy.loaded.problems, roomy.with_more_room()) == (1, [], None)
    assert roomy.needs.statement_seconds > 0.2


def test_after_two_endless_loops_the_next_is_not_waited_for_as_long(load):
    session = load(limits=Limits(call_seconds=0.3, first_try_seconds=0.15))
    limits = [failure_of(session, "hang").split("`")[1] for _ in range(3)]
    assert limits == ["call_seconds", "call_seconds", "first_try_seconds"]


def test_generators_without_a_seed_give_the_same_numbers_in_every_runner(load):
    draw = "[np.random.default_rng().random(), int(np.random.PCG64().random_raw()), random.Random().random()]"
    sessions = [load("import random, numpy as np", f"x = {draw}", f"y = {draw}") for _ in range(2)]
    first, second = ([ask(session, "x"), ask(session, "y")] for session in sessions)
    assert first == second and first[0] != first[1]


@pytest.mark.skipif(find_spec("torch") is None, reason="needs PyTorch")
def test_pytorch_trains_alike_before_and_after_a_crash(load):
    training = """
        import torch
        from torch.utils.data import DataLoader
        net = torch.nn.Linear(3, 1)
        optimiser = torch.optim.Adam(net.parameters())
        def train():
            for batch in DataLoader(torch.randn(40, 3), batch_size=8, shuffle=True, num_workers=2):
                (loss := net(batch).square().mean()).backward()
                optimiser.step()
            return loss.item()
        x = train()
    """
    session, other = (load(SLOW, training, limits=Limits(), warm=["torch"]) for _ in range(2))
    assert ask(session, "x") == ask(other, "x")
    before = ask(session, "run", "train(), LOAD_ID")
    assert "crashed" in failure_of(session, "run", "os._exit(1)")
    assert ask(session, "run", "train(), LOAD_ID") == before
