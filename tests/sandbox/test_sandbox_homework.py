"""What homework really does still works inside."""

import pytest

from autograder.limits import Limits
from autograder.sandbox.self_test.promises import attempt

WORK = {
    "numpy": """
        import numpy as np
        np.save('a', np.linalg.inv(np.eye(300)) @ np.eye(300))
        assert np.load('a.npy', mmap_mode='r').trace() == 300
    """,
    "pandas": """
        import pandas as pd
        pd.DataFrame({'when': pd.date_range('2030', periods=2, tz='Asia/Tokyo')}).to_csv('table.csv.gz')
        assert len(pd.read_csv('table.csv.gz')) == 2
    """,
    "matplotlib": """
        import matplotlib.pyplot as plt
        plt.plot([1, 2]); plt.title('$x^2$'); plt.savefig('plot.png')
        assert open('plot.png', 'rb').read(4) == b'\\x89PNG'
    """,
    "scikit-learn": """
        from sklearn import cluster, datasets, ensemble, model_selection
        X, y = datasets.load_iris(return_X_y=True)
        forest = ensemble.RandomForestClassifier(3, n_jobs=-1, random_state=0)
        assert model_selection.cross_val_score(forest, X, y, n_jobs=-1).mean() > 0.8
        assert len(set(cluster.KMeans(3).fit_predict(X))) == 3
    """,
    "threads": """
        import concurrent.futures, multiprocessing.pool
        assert list(concurrent.futures.ThreadPoolExecutor(32).map(abs, [-1] * 99)) == [1] * 99
        with multiprocessing.pool.ThreadPool() as pool: assert pool.map(abs, [-1]) == [1]
    """,
    "process pools": """
        import concurrent.futures, multiprocessing
        with multiprocessing.Pool() as pool: assert pool.map(abs, range(-99, 0)) == list(range(99, 0, -1))
        with concurrent.futures.ProcessPoolExecutor() as pool: assert pool.submit(abs, -1).result() == 1
        count = multiprocessing.Value('i')
        def add():
            for _ in range(500):
                with count.get_lock(): count.value += 1
        workers = [multiprocessing.Process(target=add) for _ in range(3)]
        for worker in workers: worker.start()
        for worker in workers: worker.join()
        assert count.value == 1500
    """,
    "asyncio": """
        import asyncio
        assert asyncio.run(asyncio.to_thread(abs, -1)) == 1
    """,
    "files": """
        import pathlib, shutil, tempfile
        with tempfile.TemporaryDirectory() as folder:
            pathlib.Path(folder, 'a').touch()
            shutil.copytree(folder, 'copy')
        shutil.move('copy/a', pathlib.Path.home())
        assert sorted(os.listdir()) == ['a', 'copy']
        print('to nowhere', file=open(os.devnull, 'w'))
    """,
    "sqlite": """
        import sqlite3
        with sqlite3.connect('data.db') as db: db.executescript('create table t(x); insert into t values (1)')
        assert sqlite3.connect('data.db').execute('select x from t').fetchall() == [(1,)]
    """,
    "other programs": """
        import subprocess, sys
        command = [sys.executable, '-c', 'import msgspec; print(1)']
        assert subprocess.check_output(command, start_new_session=True) == b'1\\n'
        assert os.system('true') == 0
        (child := subprocess.Popen(['sleep', '20'])).kill()
        assert child.wait() == -9
    """,
    "facts about the machine": """
        import getpass, mimetypes, platform, psutil, uuid, zoneinfo
        assert mimetypes.guess_type('a.csv')[0] and platform.platform() and uuid.uuid4() and getpass.getuser()
        assert psutil.Process().memory_info().rss and zoneinfo.ZoneInfo('Europe/Oslo')
    """,
    "its own signals": """
        import signal
        seen = []
        signal.signal(signal.SIGUSR1, lambda *_: seen.append(1))
        os.kill(os.getpid(), signal.SIGUSR1); signal.raise_signal(signal.SIGUSR1)
        assert seen == [1, 1]
    """,
}


@pytest.mark.parametrize("source", WORK.values(), ids=WORK)
def test_ordinary_work_runs_without_a_complaint(source, confined):
    assert attempt(confined, source, Limits()) == ("done", "")


def test_plots_work_when_matplotlib_was_warmed(confined):
    assert attempt(confined, WORK["matplotlib"], Limits(), warm=["matplotlib.pyplot"]) == ("done", "")
