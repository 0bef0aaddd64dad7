"""How results show themselves at a Python prompt and in a notebook."""

from html import escape
from typing import Any


class Displayed:
    """Mixin for results that are best read as a few titled data frames."""

    def _frames(self) -> dict[str, Any]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(
            f"{title}\n{frame.round(3).to_string(index=False, na_rep='-')}"
            for title, frame in self._frames().items()
        )

    def _repr_html_(self) -> str:
        return "".join(
            f"<p><b>{escape(title)}</b></p>{frame.round(3).to_html(index=False, na_rep='–')}"
            for title, frame in self._frames().items()
        )
