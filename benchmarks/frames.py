"""What it costs to send a frame of 100,000 rows, as a multiple of pickling and unpickling it.

python benchmarks/frames.py
"""

import pickle
import time

import numpy as np
import pandas as pd

from autograder.wire import requests
from autograder.wire.decode import decode
from autograder.wire.encode import encode

ROWS = 100_000


def sample_frames():
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.random((ROWS, 10))).add_prefix("x")
    names = pd.Series([f"person {n}" for n in range(ROWS)])
    cities = pd.Series(np.array(["Oslo", "Lima", "Malmö", "Perth"], dtype=object)[rng.integers(0, 4, ROWS)])
    mixed = numbers.iloc[:, :4].assign(
        count=rng.integers(0, 99, ROWS),
        kind=cities.astype("category"),
        rooms=pd.array(rng.integers(1, 6, ROWS), "Int64"),
        day=pd.date_range("2024-01-01", periods=ROWS, freq="min"),
    )
    return {
        "floats": numbers,
        "mixed dtypes": mixed,
        "mixed, with text": mixed.assign(name=names, city=cities),
        "distinct text": names.to_frame(),
        "repeated text": cities.to_frame(),
        "text with gaps": cities.mask(rng.random(ROWS) < 0.1).to_frame(),
        "nullable text": names.mask(rng.random(ROWS) < 0.1).astype("string").to_frame(),
    }


def cpu_seconds(function, frame):
    times = []
    for _ in range(9):
        began = time.process_time()
        function(frame)
        times.append(time.process_time() - began)
    return min(times)


def main():
    print(f"{'frame':18}{'pickle':>10}{'to the runner':>15}{'to the judge':>14}")
    for name, frame in sample_frames().items():
        peer = cpu_seconds(lambda one: pickle.loads(pickle.dumps(one)), frame)
        there = cpu_seconds(lambda one: requests.loads(requests.dumps(one, repr), repr), frame)
        back = cpu_seconds(lambda one: decode(encode(one, repr), repr), frame)
        print(f"{name:18}{peer * 1000:7.1f} ms{there / peer:14.1f}x{back / peer:13.1f}x")


if __name__ == "__main__":
    main()
