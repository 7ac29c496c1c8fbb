"""Tables and figures for a notebook. Plotly is loaded only when a figure is asked for."""

from collections.abc import Iterable
from html import escape
from typing import Any


def html_table(
    caption: str, head: Iterable[str], rows: Iterable[Iterable[object]], notes: Iterable[str] = ()
) -> str:
    def line(cells: Iterable[object], kind: str) -> str:
        return f"<tr>{''.join(f'<{kind}>{escape(str(cell))}</{kind}>' for cell in cells)}</tr>"

    body = "".join(line(row, "td") for row in rows)
    table = f"<table><thead>{line(head, 'th')}</thead><tbody>{body}</tbody></table>"
    return f"<p><b>{escape(caption)}</b></p>{table}{''.join(f'<p>{escape(note)}</p>' for note in notes)}"


def plotly_figure(traces: list[dict[str, Any]], x: str = "x", y: str = "y") -> Any:
    from plotly.graph_objects import Figure

    named = [trace | {"name": escape(trace["name"], quote=False)} for trace in traces]
    return Figure(named, {"template": "plotly_white", "xaxis": {"title": x}, "yaxis": {"title": y}})
