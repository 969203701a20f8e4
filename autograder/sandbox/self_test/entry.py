"""An entry module that runs pieces of source and says how each went, to try the sandbox with."""

import json
import os
import traceback
from collections.abc import Sequence
from importlib import import_module


def warm(modules: Sequence[str]) -> None:
    for module in modules:
        import_module(module)


def serve(reader: int, writer: int) -> None:
    with os.fdopen(reader, "rb") as requests:
        for line in requests:
            try:
                exec(json.loads(line), globals())
                outcome = "done"
            except (OSError, MemoryError):
                outcome = "refused"
            except Exception:
                outcome = "failed"
                traceback.print_exc()
            os.write(writer, outcome.encode())
