"""What a finished run has to show. It is drawn afresh from the stored numbers."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import plotly.graph_objects as go

from dancesite.downloads import csv_bytes

SHADES = [[0, "rgba(0,114,178,0)"], [0.02, "rgba(0,114,178,0.16)"], [1, "rgba(0,114,178,0.7)"]]
DIAGONAL = {"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": {"dash": "dot", "width": 1}}
LATEX_ESCAPES = str.maketrans(
    {character: rf"\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[*"}  # at the start of a row, `\\` would read these
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "×": r"$\times$"}
)


def as_text(text: str) -> str:
    """Plotly reads tags in its labels, so every name that a user chose goes through this."""
    return html.escape(text, quote=False)


def as_latex(text: str) -> str:
    return " ".join(text.split()).translate(LATEX_ESCAPES)


def named_axis(names: Sequence[str], **settings: Any) -> dict[str, Any]:
    """An axis for positions 0, 1, ... that shows names, so that one like “2020” is not taken for a number."""
    return {"tickvals": list(range(len(names))), "ticktext": [as_text(name) for name in names], **settings}


def level_line(level: float, name: str) -> dict[str, Any]:
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": level, "y1": level}
    return across | {"line": {"dash": "dot", "width": 2}, "name": name, "showlegend": True}


def new_figure(traces: Any = None, layout: Mapping[str, Any] | None = None) -> "go.Figure":
    """Without a template, since static/js/plots.js applies our theme, light or dark."""
    return go.Figure(traces, {**(layout or {}), "template": {}})


@dataclass(frozen=True)
class Plot:
    key: str
    title: str
    figure: "go.Figure"  # in quotes, or every command would load Plotly's classes
    caption: str = ""
    on_click: str = ""
    """An address that is shown below the plot, with the clicked point's `x` and `y` as parameters."""
    wide: bool = False

    @property
    def json(self) -> str:
        return self.figure.to_json()


@dataclass(frozen=True)
class Column:
    title: str
    format: str = ""
    """A format specification, such as ".1%", for pages. Exports keep the full number."""


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    caption: str = ""

    def formatted_rows(self) -> list[list[str]]:
        return [
            [
                "–" if cell is None else format(cell, column.format)
                for cell, column in zip(row, self.columns, strict=True)
            ]
            for row in self.rows
        ]

    def csv(self) -> bytes:
        return csv_bytes([[column.title for column in self.columns], *self.rows])

    def latex(self) -> bytes:
        """A booktabs table, as the page shows it."""

        def line(cells: Sequence[str]) -> str:
            return "    " + " & ".join(map(as_latex, cells)) + r" \\"

        lines = [
            r"\begin{table}",
            r"  \centering",
            rf"  \caption{{{as_latex(f'{self.title}. {self.caption}'.strip())}}}",
            rf"  \begin{{tabular}}{{l{'r' * (len(self.columns) - 1)}}}",
            r"    \toprule",
            line([column.title for column in self.columns]),
            r"    \midrule",
            *map(line, self.formatted_rows()),
            r"    \bottomrule",
            r"  \end{tabular}",
            r"\end{table}",
        ]
        return "".join(f"{text}\n" for text in lines).encode()


@dataclass(frozen=True)
class Report:
    answer: str
    """The result in one sentence."""
    notes: Sequence[str] = ()
    scores: dict[str, str] = field(default_factory=dict)
    """The main figures by name, ready to read. Runs are compared on these."""
    plots: Sequence[Plot] = ()
    tables: Sequence[Table] = ()
    links: dict[str, str] = field(default_factory=dict)
    """Where to go next: addresses by the text of their buttons."""
    template: str = ""
    """Included above the plots, for what only this kind shows. It reads `report.context`."""
    context: dict[str, Any] = field(default_factory=dict)
