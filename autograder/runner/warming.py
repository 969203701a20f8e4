"""Does once, in the process that runners are forked from, what libraries do slowly the first time."""

import io
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from typing import Any


def warm(modules: Sequence[str]) -> None:
    # Filters that a package sets on import would otherwise reach students who never asked for it.
    with warnings.catch_warnings(action="ignore"):
        for module in modules:
            with suppress(Exception):  # the student's own import will report it
                import_module(module)
        for module in modules:
            if first_use := _FIRST_USES.get(module):
                with suppress(Exception):
                    first_use()
    if loading := sys.modules.get("torch.utils.data"):
        _load_batches_in_one_process(loading.DataLoader)


def _draw() -> None:
    """Loads the fonts, the PNG writer, and the parser that the labels of a logarithmic axis need."""
    figure = import_module("matplotlib.figure").Figure(figsize=(1, 1))
    figure.add_subplot(xscale="log").plot([1, 10], [0, 1])
    figure.savefig(io.BytesIO(), format="png")


def _read_table() -> None:
    table = import_module("pandas").read_csv(io.StringIO("a,b\n1,x\n2,y"))
    repr(table.drop_duplicates().groupby("b").mean())


def _fit() -> None:
    """scikit-learn imports more when it first meets a data frame."""
    table = sys.modules["pandas"].DataFrame({"a": [0.0, 1.0]})
    scaler = import_module("sklearn.preprocessing").StandardScaler()
    import_module("sklearn.compose").make_column_transformer((scaler, ["a"])).fit_transform(table)


# None of these may change a setting, draw a random number or start a thread.
_FIRST_USES: dict[str, Callable[[], object]] = {
    "matplotlib.pyplot": _draw,
    "pandas": _read_table,
    "sklearn.compose": _fit,
    "torch": partial(import_module, "torch._dynamo"),  # as every optimiser does
}


@cache
def _load_batches_in_one_process(data_loader: Any) -> None:
    """PyTorch's workers need /dev/shm, which the sandbox closes. The batches are the same without them."""
    batches = data_loader.__iter__

    def without_workers(self: Any) -> Any:
        asked = self.num_workers, self.timeout
        self.num_workers = self.timeout = 0
        try:
            return batches(self)
        finally:
            self.num_workers, self.timeout = asked

    data_loader.__iter__ = without_workers
