"""How functions and results show themselves, at a prompt and in a notebook."""

import base64
import functools
import html

from ._errors import Error
from ._job import Reply, scratch
from ._source import Call

SECONDS_TO_DRAW = 10  # nobody asked for the picture, so it must not hold up the notebook


def draw(call: Call) -> tuple[Reply, str]:
    """Return the reply to a call of plot, and its picture as SVG."""
    with scratch() as folder:
        path = folder / "picture.svg"
        reply = call.but(output=path).run(folder).accept()
        return reply, path.read_text(encoding="utf-8")


class Shown:
    """Prints its report. A notebook adds a picture, if the command can draw one."""

    report: str
    _plot: Call | None

    def __repr__(self) -> str:
        return self.report

    @functools.cached_property
    def _svg(self) -> str | None:
        if self._plot is None:
            return None
        try:
            return draw(self._plot.but(timeout=SECONDS_TO_DRAW, quiet=True))[1]
        except Error:  # as for three inputs
            return None

    def _repr_svg_(self) -> str | None:
        return self._svg

    def _repr_html_(self) -> str:
        page = f"<pre>{html.escape(self.report)}</pre>"
        if self._svg is None:
            return page
        return f'{page}<img alt="Plot" src="data:image/svg+xml;base64,{base64.b64encode(self._svg.encode()).decode()}">'
