"""What a finished restoration says."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import plotly.graph_objects as go

from apps.experiments.performances.findings import Findings
from apps.experiments.performances.joint_plots import error_axis, joints_by_time
from apps.experiments.performances.scale import Scale
from apps.experiments.report import Plot, new_figure

OBSERVED_TO_FILLED = [(0, "rgba(128, 128, 128, 0.2)"), (0.01, "#dca1c1"), (1, "#cc79a7")]
"""Pink from the first filled point, or a long capture's short gaps would not show."""
METHODS = {"restored": "Restored", "linear": "Straight line"}


@dataclass(frozen=True)
class RestorationReport(Findings):
    result: dict[str, Any]
    scale: Scale
    longest_gap: float

    @property
    def rehearsals(self) -> list[dict[str, Any]]:
        return self.result["rehearsals"]

    def error(self, method: str) -> str:
        return self.scale.text(fmean(each[method] for each in self.rehearsals))

    def answer(self) -> str:
        if self.result["filled"]:
            outcome = f"Filled {self.result['filled']:,} of the clip's {self.result['points']:,} points."
        elif self.result["missing"]:
            outcome = "None of the clip's gaps could be filled."
        else:
            outcome = "The clip has no gaps to fill."
        if not self.rehearsals:
            return outcome
        return (
            f"{outcome} A limb hidden for a second as a test comes back {self.error('restored')} off; "
            f"moving it in a straight line would be {self.error('linear')} off."
        )

    def scores(self) -> dict[str, str]:
        scores = {
            "Points filled": f"{self.result['filled']:,}",
            "Still missing": f"{self.result['missing']:,}",
        }
        if self.rehearsals:
            scores |= {
                "Error in the test": self.error("restored"),
                "With a straight line": self.error("linear"),
            }
        return scores

    def notes(self) -> Iterator[str]:
        yield "A point is one joint in one frame. Observed points are unchanged, and filled ones are marked."
        if self.result["missing"]:
            yield (
                f"Gaps longer than {self.longest_gap:g} s stay gaps, as do joints that were never "
                "seen and more than a second without the dancer."
            )
        if self.rehearsals:
            yield (
                f"The test is {len(self.rehearsals)} rehearsals, each hiding an elbow and wrist, or a "
                "knee and ankle, that were seen. Any jitter in their tracking counts as error."
            )

    def player_caption(self) -> str:
        if example := self.result["example"]:
            return (
                f"A typical rehearsal: the {example['limb']}, hidden from {example['seconds']:.1f} s. "
                "It is in none of the downloads."
            )
        return "Filled limbs are dashed."

    def plots(self) -> Iterator[Plot]:
        if self.result["filled"] or self.result["missing"]:
            caption = "Grey was observed, pink is filled, and blank is still missing."
            look = {"zmax": 100, "colorscale": OBSERVED_TO_FILLED, "showscale": False, "ygap": 1}
            yield joints_by_time("filled", "What was filled", caption, self.result["map"], "% filled", **look)
        if self.rehearsals:
            limbs = [each["limb"].capitalize() for each in self.rehearsals]
            errors = {
                name: [self.scale(each[key]) for each in self.rehearsals] for key, name in METHODS.items()
            }
            bars = [go.Histogram(x=limbs, y=errors[name], histfunc="avg", name=name) for name in errors]
            figure = new_figure(bars, {"yaxis": error_axis(self.scale)})
            yield Plot("rehearsals", "A limb hidden for a second", figure, wide=True)
