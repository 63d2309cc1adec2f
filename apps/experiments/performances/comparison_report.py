"""What a finished comparison of two performances says."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from apps.experiments.experiment import ClipRecord
from apps.experiments.performances.findings import Findings
from apps.experiments.performances.joint_plots import TIME_AXIS, joints_by_time
from apps.experiments.performances.scale import Scale
from apps.experiments.report import Column, Plot, Table, level_line, new_figure


@dataclass(frozen=True)
class ComparisonReport(Findings):
    result: dict[str, Any]
    scale: Scale
    clip: ClipRecord
    other: ClipRecord

    def by_joint(self) -> list[tuple[str, float]]:
        """The furthest apart first."""
        joints = [(name.replace("_", " "), self.scale(mean)) for name, mean in self.result["by_joint"]]
        return sorted(joints, key=lambda joint: -joint[1])

    def answer(self) -> str:
        return (
            f"Matched moment by moment, the performances are {self.scale.text(self.result['difference'])} "
            f"apart per joint, and furthest at the {self.by_joint()[0][0]}."
        )

    def scores(self) -> dict[str, str]:
        return {
            "Aligned": self.scale.text(self.result["difference"]),
            "Only stretched to one length": self.scale.text(self.result["evenly_stretched"]),
            "Lengths": f"{self.clip.seconds:.0f} s and {self.other.seconds:.0f} s",
        }

    def notes(self) -> Iterator[str]:
        yield f"“{self.other.name}” is given the timing, size, facing and path of “{self.clip.name}”."
        yield "Both are matched from their first frame to their last, so trim each to the piece itself."
        yield "Part of the difference is the dancers' build."

    def plots(self) -> Iterator[Plot]:
        title, caption = "Difference by joint and time", "Blank where a joint was not seen."
        yield joints_by_time("difference", title, caption, self.result["map"], self.scale.unit)
        yield self.pace_plot()

    def pace_plot(self) -> Plot:
        seconds, _, pace = zip(*self.result["timing"], strict=True)
        line = go.Scatter(
            x=seconds, y=pace, showlegend=False, hovertemplate="%{y:.2f} at %{x:.1f} s<extra></extra>"
        )
        layout = {
            "xaxis": TIME_AXIS,
            "yaxis": {"title": "Time taken, relative", "rangemode": "tozero"},
            "shapes": [level_line(1, "The same pace")],
        }
        caption = f"Above the line, “{self.other.name}” is the slower. Choose a moment to see it."
        return Plot("pace-by-time", "Pace", new_figure(line, layout), caption, wide=True)

    def tables(self) -> Iterator[Table]:
        columns = [Column("Joint"), Column(f"Difference ({self.scale.unit})", ".1f")]
        yield Table("joints", "By joint", columns, self.by_joint())
