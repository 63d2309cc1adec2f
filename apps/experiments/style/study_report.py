"""A study's sentence, plots and tables."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from itertools import groupby
from statistics import median

import plotly.graph_objects as go
from django.utils.text import slugify

from apps.experiments.report import DIAGONAL, Column, Plot, Table, as_text, named_axis, new_figure
from dancesite.downloads import csv_bytes

MARKERS = ("circle", "square", "diamond")
COLOURS = 6  # in the plots' theme


@dataclass(frozen=True)
class Measured:
    table: str
    row: str
    column: str
    accuracy: float
    spread: float
    macro_f1: float
    chance: float
    published: float | None

    def __str__(self) -> str:
        beside = "" if self.published is None else f" ({100 * self.published:.1f})"
        return f"{100 * self.accuracy:.1f} ± {100 * self.spread:.1f}{beside}"


def answer(cells: Sequence[Measured], strangers: str) -> str:
    if gaps := [100 * abs(cell.accuracy - cell.published) for cell in cells if cell.published is not None]:
        return (
            f"Half of the {len(gaps)} results lie within {median(gaps):.1f} points of the published values."
        )
    best = max(cells, key=lambda cell: cell.accuracy)
    options = best.row if best.column == "Accuracy" else f"{best.row}; {best.column}"
    return (
        f"The best is “{options}”: right for {best.accuracy:.0%} of {strangers}; chance is {best.chance:.0%}."
    )


def caution(cells: Sequence[Measured]) -> str:
    if cells[0].published is None:
        return "The best of many results on the same folds is flattered by luck."
    return "The published values are for AIST++, on folds that the paper does not give."


def tables(cells: Sequence[Measured]) -> list[Table]:
    caption = "The share of test clips that it got right, in per cent, ± its standard deviation over folds."
    if cells[0].published is not None:
        caption += " In brackets, the published value. Columns name the training / test clips."
    return [
        Table(
            _key(title),
            title,
            [Column("Options"), *(Column(cell.column) for cell in rows[0])],
            [[row[0].row, *map(str, row)] for row in rows],
            caption,
        )
        for title, rows in _rows_by_table(cells).items()
    ]


def plots(cells: Sequence[Measured]) -> list[Plot]:
    draw = _by_options if cells[0].published is None else _against_published
    return [draw(title, rows) for title, rows in _rows_by_table(cells).items()]


def cells_csv(cells: Sequence[Measured]) -> bytes:
    return csv_bytes([[field.name for field in fields(Measured)], *map(astuple, cells)])


def _by_options(title: str, rows: list[list[Measured]]) -> Plot:
    bars = [
        go.Bar(
            name=as_text(column[0].column),
            x=[cell.accuracy for cell in column],
            y=list(range(len(rows))),
            error_x={"array": [cell.spread for cell in column], "color": "gray", "thickness": 1.5},
            orientation="h",
            hovertemplate="%{x:.1%}",
        )
        for column in zip(*rows, strict=True)
    ]
    layout = {
        "xaxis": {"title": "Accuracy", "tickformat": ".0%", "range": [0, 1.02]},
        "yaxis": named_axis([row[0].row for row in rows], autorange="reversed", showgrid=False),
        "height": min(200 + 26 * len(rows) * len(bars), 1200),
    }
    return Plot(_key(title), "Accuracy by options", new_figure(bars, layout), wide=True)


def _against_published(title: str, rows: list[list[Measured]]) -> Plot:
    points = [
        go.Scatter(
            name=row[0].row,
            x=[cell.published for cell in row],
            y=[cell.accuracy for cell in row],
            text=[cell.column for cell in row],
            mode="markers",
            marker={"size": 10, "symbol": MARKERS[number // COLOURS]},
            hovertemplate="%{text}: %{y:.1%} here, %{x:.1%} published",
        )
        for number, row in enumerate(rows)
    ]
    lowest = min(min(cell.accuracy, cell.published or 1) for row in rows for cell in row) - 0.04
    scale = {"tickformat": ".0%", "range": [lowest, 1.02]}
    layout = {
        "xaxis": {"title": "Published", **scale},
        "yaxis": {"title": "Here", **scale},
        "shapes": [DIAGONAL],
        "height": 440,
    }
    return Plot(
        _key(title), title, new_figure(points, layout), "On the dotted line, the two agree.", wide=True
    )


def _rows_by_table(cells: Sequence[Measured]) -> dict[str, list[list[Measured]]]:
    return {
        title: [list(row) for _, row in groupby(table, lambda cell: cell.row)]
        for title, table in groupby(cells, lambda cell: cell.table)
    }


def _key(title: str) -> str:
    return slugify(title.partition(":")[0])
