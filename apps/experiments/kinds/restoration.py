"""Can this recording's gaps be filled, and how far can the filling be trusted?"""

from collections.abc import Iterator
from dataclasses import asdict
from statistics import fmean
from typing import Any

import numpy as np
import plotly.graph_objects as go
from django import forms

from apps.experiments.experiment import Headline
from apps.experiments.performances.choosing import ClipOptions
from apps.experiments.performances.experiment import PerformanceExperiment, joint_map
from apps.experiments.performances.joint_plots import joints_by_time
from apps.experiments.performances.modelling_plots import error_axis
from apps.experiments.report import Plot, Report
from apps.jobs.workflow import Call, Plan, Stage, register
from workers.motion.motion import Motion
from workers.reconstruction.performance import Performance, observed_points, present_points
from workers.reconstruction.settings import LIMBS, LONGEST_RESTORED_SECONDS

OBSERVED_TO_FILLED = ["rgba(128, 128, 128, 0.2)", "#cc79a7"]
METHODS = {"restored": "Restored", "linear": "Straight line"}


class RestorationOptions(ClipOptions):
    everyday = ("clip", "longest_gap")

    longest_gap = forms.FloatField(
        initial=LONGEST_RESTORED_SECONDS,
        min_value=0.01,
        max_value=30,
        help_text="In seconds. Longer gaps stay gaps.",
    )
    rehearsals = forms.IntegerField(
        initial=5,
        min_value=0,
        max_value=50,
        help_text="How often each limb is hidden for a second where it was seen, to measure the error.",
    )


@register
class Restoration(PerformanceExperiment):
    kind = "restoration"
    title = "Restoration"
    question = "Can this recording's gaps be filled, and how far can the filling be trusted?"
    options_form = RestorationOptions
    rank = 21
    demos = ({"rehearsals": 2},)
    product = "restored"

    def default_name(self) -> str:
        return f"Restoration of {self.clip.name}"

    def plan(self) -> Plan:
        calls = [Call(self.restore), *(Call(self.rehearse, limb=limb) for limb in LIMBS)]
        result, *by_limb = yield Stage(
            "Filling the gaps, and rehearsing on limbs that were seen", calls, 0.95
        )
        rehearsals = [rehearsal for limb in by_limb for rehearsal in limb]
        example = None
        if rehearsals and not result["filled"]:
            example = sorted(rehearsals, key=lambda rehearsal: rehearsal["restored"])[len(rehearsals) // 2]
            yield Stage("Preparing an example", [Call(self.keep_example, rehearsal=example)], 1)
        return result | {"rehearsals": rehearsals, "example": example}

    def restore(self) -> dict[str, Any]:
        from workers.reconstruction.restoration import restore

        height = Performance.of(self.motion).height
        restored = restore(self.motion, self.options["longest_gap"], self.progress)
        observed, present = observed_points(restored), present_points(restored.positions)
        filled = present & ~observed
        return self.keep_result(self.motion, restored, height) | {
            "points": observed.size,
            "filled": int(filled.sum()),
            "missing": int((~present).sum()),
            "first_filled": float(filled.any(axis=1).argmax() / restored.fps),
            "map": joint_map(np.where(present, 100.0 * filled, np.nan), restored),
        }

    def rehearse(self, limb: str) -> list[dict[str, Any]]:
        from workers.reconstruction.rehearsal import rehearse

        rng = np.random.default_rng([self.options["seed"], list(LIMBS).index(limb)])
        return [asdict(each) for each in rehearse(self.motion, limb, self.options["rehearsals"], rng)]

    def keep_example(self, rehearsal: dict[str, Any]) -> None:
        from workers.reconstruction.rehearsal import hide_and_restore

        self.keep(
            "example", hide_and_restore(self.motion, rehearsal["limb"], rehearsal["start"], rehearsal["stop"])
        )

    def bodies(self) -> dict[str, Motion]:
        shown = ("Rehearsal", "example") if self.job.result["example"] else ("Restored", "result")
        return {"Original": self.kept("original"), shown[0]: self.kept(shown[1])}

    def headline(self, result: Any) -> Headline:
        rehearsals = result["rehearsals"]
        errors = {key: fmean(each[key] for each in rehearsals) if rehearsals else 0.0 for key in METHODS}
        summary = {
            "filled": result["filled"],
            "missing": result["missing"],
            "rehearsals": len(rehearsals),
            "units": self.scale.unit,
            **{f"{key}_error": self.scale(error) if rehearsals else None for key, error in errors.items()},
            "error_ratio": errors["restored"] / errors["linear"] if errors["linear"] else None,
        }
        return Headline(summary["error_ratio"], f"{result['filled']:,} points filled", summary)

    def report(self) -> Report:
        result, scale = self.job.result, self.scale
        scores = {"Points filled": f"{result['filled']:,}", "Still missing": f"{result['missing']:,}"}
        answer = f"Filled {result['filled']:,} of the clip's {result['points']:,} points."
        if not result["filled"]:
            answer = (
                "None of the clip's gaps could be filled."
                if result["missing"]
                else "The clip has no gaps to fill."
            )
        if result["rehearsals"]:
            restored, linear = (
                scale.text(fmean(each[key] for each in result["rehearsals"])) for key in METHODS
            )
            answer += (
                f" A limb hidden for a second as a test comes back {restored} off; "
                f"moving it in a straight line would be {linear} off."
            )
            scores |= {"Error in rehearsal": restored, "With a straight line": linear}
        example = result["example"]
        return Report(
            answer=answer,
            notes=list(self.notes()),
            scores=scores,
            links=self.next_steps(reconstruction="Find its motifs"),
            plots=list(self.plots()),
            template="experiments/performances/result.html",
            context=self.page_context(
                start=max(0, (example["seconds"] if example else result["first_filled"]) - 1)
            ),
        )

    def notes(self) -> Iterator[str]:
        result = self.job.result
        yield "Observed points are unchanged. Filled ones are dashed in the player, and marked in the CSV."
        if result["missing"]:
            yield (
                f"Gaps longer than {self.options['longest_gap']:g} s stay gaps, as do joints that were never "
                "seen and more than a second without the dancer."
            )
        if rehearsals := result["rehearsals"]:
            yield (
                f"The error comes from {len(rehearsals)} rehearsals, each hiding an elbow and wrist, "
                "or a knee and ankle, that were seen."
            )
        if example := result["example"]:
            yield (
                f"The player shows a typical rehearsal: the {example['limb']}, hidden from "
                f"{example['seconds']:.1f} s. It is in none of the downloads."
            )

    def plots(self) -> Iterator[Plot]:
        result = self.job.result
        if result["filled"] or result["missing"]:
            caption = "Grey was observed, pink is filled, and blank is still missing."
            look = {"zmax": 100, "colorscale": OBSERVED_TO_FILLED, "showscale": False, "ygap": 1}
            yield joints_by_time("filled", "What was filled", caption, result["map"], "% filled", **look)
        if rehearsals := result["rehearsals"]:
            limbs = [each["limb"].capitalize() for each in rehearsals]
            bars = [
                go.Histogram(
                    x=limbs, y=[self.scale(each[key]) for each in rehearsals], histfunc="avg", name=name
                )
                for key, name in METHODS.items()
            ]
            figure = go.Figure(bars, {"yaxis": error_axis(self.scale)})
            yield Plot("rehearsals", "A limb hidden for a second", figure, wide=True)
