"""What a caller says about where work runs."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike

from gazeforge.errors import InputError


@dataclass(frozen=True)
class Resources:
    """Where the work runs. None of this changes a number, or enters a report.

    Attributes:
        jobs: The number of processes that work at once, if not one for each core.
        cache_dir: Where to keep fits, and look for them.
        scheduler: The address of a Dask scheduler.
        progress: Called with the steps done and their total, in place of the usual display.
    """

    jobs: int | None = None
    cache_dir: str | PathLike[str] | None = None
    scheduler: str | None = None
    progress: Callable[[int, int], None] | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, int) and self.jobs > 0):
            raise InputError(f"jobs must be 1 or more; found {self.jobs!r}.")

    @property
    def cores(self) -> int:
        """How many of this machine's may be used."""
        from joblib import cpu_count  # It heeds the limits of a container or a batch job.

        return self.jobs or cpu_count()
