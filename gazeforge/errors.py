"""The errors that GazeForge raises on purpose.

Each message says what is wrong, where, and what to do about it. The command line prints them
without a traceback.
"""

from collections.abc import Iterable


class GazeForgeError(Exception):
    """Base class of every refusal."""


class InputError(GazeForgeError, ValueError):
    """A file, table or setting cannot be used as given."""


class EvidenceError(GazeForgeError, ValueError):
    """Frozen evidence does not hold together."""


class FetchError(GazeForgeError):
    """A pinned file could not be obtained."""


class OutputError(GazeForgeError, OSError):
    """A result could not be written."""


class ProtectedError(OutputError, FileExistsError):
    """Writing would replace a file, and nobody asked for that."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Name the first few items for a message, and count the rest."""
    names = [str(item)[:80] for item in items]
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return (", ".join(names[:most]) or "none") + rest
