"""The life of a spawned process. Its arguments are the entry module and the modules to warm."""

import os
import signal
import sys
from importlib import import_module
from threading import Thread

import psutil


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
    entry = import_module(sys.argv[1])
    entry.warm(sys.argv[2:])
    os.write(writer, b"!")
    entry.serve(reader, writer)
    os._exit(0)


if __name__ == "__main__":
    main()
