"""Grades on a Dask cluster. Only `client`, `worker` and `cleanup` import Dask, which is an extra."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from importlib.util import find_spec

from autograder.cluster.payload import Payload, pack_assignment
from autograder.errors import HostError
from autograder.sandbox.process import Confinement
from autograder.workers.grader import Grader

__all__ = ["Payload", "open_cluster", "pack_assignment"]


def open_cluster(
    address: str, pack: Callable[[], Payload], confinement: Confinement
) -> AbstractContextManager[Grader]:
    """`pack` may be slow, so it is called only once the scheduler has answered."""
    if find_spec("distributed") is None:
        raise HostError(
            '--scheduler needs Dask, here and on the cluster. Install it: pip install "dask[distributed]"'
        )
    from autograder.cluster.client import ClusterGrader

    return ClusterGrader(address, pack, confinement)
