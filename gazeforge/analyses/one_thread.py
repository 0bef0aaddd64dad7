"""Each fit runs on one thread, so that no number depends on how many cores there are."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


@contextmanager
def one_thread(*, learns: bool = True, members: int = 1) -> Iterator[None]:
    """A context in which BLAS and OpenMP add up in one fixed order.

    Args:
        learns: Whether a model is fitted or asked in it, so that scikit-learn is worth loading.
        members: How many of an ensemble's are fitted at once, each on its one thread.
    """
    from joblib import parallel_config

    if learns:
        import sklearn  # noqa: F401 (loads OpenMP, which must be there to be limited)

    pools = _thread_pools("sklearn" in sys.modules)
    # Left alone, a forest on a Dask worker would send each of its trees back to the cluster.
    backend = "threading" if members > 1 else "sequential"
    with pools.limit(limits=1), parallel_config(backend, n_jobs=members):
        yield


@cache
def _thread_pools(has_openmp: bool) -> Any:
    """Finding them takes a while, so it is done only before and after OpenMP is loaded."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
