"""What a finished run has to show. It is drawn afresh from the stored numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from dancesite.downloads import csv_bytes
from workers.plots import Plot

LATEX_ESCAPES = str.maketrans(
    {character: rf"\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[*"}  # at the start of a row, `\\` would read these
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "×": r"$\times$"}
)


def as_latex(text: str) -> str:
    return " ".join(text.split()).translate(LATEX_ESCAPES)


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
    actions: dict[str, str] = field(default_factory=dict)
    """What those who may edit the dataset can do next: addresses by the text of their buttons."""
    links: dict[str, str] = field(default_factory=dict)
    """Likewise, where every reader can go next."""
    template: str = ""
    """Included above the plots, for what only this kind shows. It reads `report.context`."""
    context: dict[str, Any] = field(default_factory=dict)
    background: Sequence[str] = ()
    """What explains the figures without changing what they mean. Unlike the notes, it is folded away."""
    featured: int | None = None
    """How many of the plots most readers want. If given, the others and the tables are folded away."""

    @property
    def featured_plots(self) -> Sequence[Plot]:
        return self.plots[: self.featured]

    @property
    def further_plots(self) -> Sequence[Plot]:
        return self.plots[len(self.featured_plots) :]
