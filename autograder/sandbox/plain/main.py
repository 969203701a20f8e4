"""The life of a spawned process. Its argument is the entry module, and its first line of input an `Order`."""

import gc
import os
import signal
import sys
from importlib import import_module
from pathlib import Path
from threading import Thread

import psutil
from msgspec import Struct, json

from autograder.sandbox.data import DataLinks, SharedData


class Order(Struct):
    warm: list[str]
    data: tuple[str, str] | None  # the fields of `SharedData`


def _end_with(parent: psutil.Process) -> None:
    parent.wait()
    for child in psutil.Process().children(recursive=True):
        child.kill()
    os._exit(1)


def main() -> None:
    reader, writer = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # Ctrl-C reaches every process of the terminal, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with, args=(psutil.Process(os.getppid()),), daemon=True).start()
    gc.disable()  # importing makes much that stays, and little garbage
    entry = import_module(sys.argv[1])
    # Nothing follows the order until it is answered, so the buffer takes no more than that.
    with os.fdopen(reader, "rb", closefd=False) as orders:
        order = json.decode(orders.readline(), type=Order)
    entry.warm(order.warm)
    gc.freeze()
    gc.enable()
    if order.data:
        DataLinks(SharedData(Path(order.data[0]), order.data[1]), symbolic=False)
    os.write(writer, b"!")
    entry.serve(reader, writer)
    os._exit(0)


if __name__ == "__main__":
    main()
