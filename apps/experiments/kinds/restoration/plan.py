"""Can this recording's gaps be filled, and how far can the filling be trusted?"""

from functools import cached_property
from typing import Any

from apps.datasets.playback import Video, video_of
from apps.experiments.experiment import Headline
from apps.experiments.kinds.restoration.options import RestorationOptions
from apps.experiments.kinds.restoration.report import RestorationFindings
from apps.experiments.performances.experiment import PerformanceExperiment
from apps.experiments.report import Report
from apps.jobs.workflow import Call, Plan, Stage, register
from workers.motion.corrections import Corrections
from workers.motion.findings import Numbers
from workers.motion.marking import honouring_marks
from workers.motion.motion import Motion
from workers.motion.performance import without_estimates
from workers.motion.retiming import Retiming
from workers.restoration.findings import retimed, summarise, with_rehearsals
from workers.restoration.settings import LIMBS
from workers.types import within


@register
class RestorationExperiment(PerformanceExperiment):
    kind = "restoration"
    title = "Restoration"
    question = "Can this recording's gaps be filled, and how far can the filling be trusted?"
    options_form = RestorationOptions
    rank = 20
    demos = ({"rehearsals": 2},)
    product = "restored"
    folder = "restoration"
    invitation = "Restore it"
    method = (
        "Hidden joints were estimated from the joints that stayed visible, by Gaussian processes that learnt "
        "from the rest of this performance and its mirror image, and from no other. Gaps of a few frames, or "
        "of the whole body, were bridged with a curve."
    )

    @cached_property
    def motion(self) -> Motion:
        return honouring_marks(super().motion, Corrections.from_json(self.clip.corrections))

    def default_name(self) -> str:
        return f"Restoration of {self.clip.name}"

    def plan(self) -> Plan:
        calls = [Call(self.restore), *(Call(self.rehearse, limb=limb) for limb in LIMBS)]
        counts, *by_limb = yield Stage(
            "Filling the gaps, and rehearsing on limbs that were seen", calls, 0.95
        )
        numbers = with_rehearsals(counts, by_limb)
        if numbers["example"]:
            yield Stage("Preparing an example", [Call(self.keep_example, rehearsal=numbers["example"])], 1)
        return numbers

    def restore(self) -> Numbers:
        from workers.restoration.procedure import fill_and_count

        restored, numbers = fill_and_count(
            self.motion, self.options["longest_gap"], within(self.progress, 0, 0.7)
        )
        return numbers | self.keep_result(
            without_estimates(self.motion), restored, within(self.progress, 0.7, 1)
        )

    def rehearse(self, limb: str) -> list[Numbers]:
        from workers.restoration.procedure import rehearse_limb

        return rehearse_limb(
            self.motion, limb, self.options["rehearsals"], self.options["seed"], self.progress
        )

    def keep_example(self, rehearsal: Numbers) -> None:
        from workers.restoration.rehearsal import hide_and_restore

        self.keep(
            "example", hide_and_restore(self.motion, rehearsal["limb"], rehearsal["start"], rehearsal["stop"])
        )

    def played(self) -> dict[str, Motion]:
        shown = ("Rehearsal", "example") if self.job.result["example"] else ("Restored", "result")
        return {"Original": self.opened("original"), shown[0]: self.opened(shown[1])}

    def video(self) -> Video | None:
        """The recording itself is the best judge of a filled limb."""
        return video_of(clip) if (clip := self.unchanged_clip) else None

    def headline(self, result: Any) -> Headline:
        summary = summarise(result)
        return Headline(summary["error_ratio"], f"{result['filled']:,} points filled", summary)

    def retimed(self, retiming: Retiming) -> Numbers:
        return retimed(self.job.result, retiming)

    def report(self) -> Report:
        result = self.job.result
        findings = RestorationFindings(result, self.options["longest_gap"])
        first_gap = result["example"]["seconds"] if result["example"] else result["first_filled"]
        return self.report_on(
            findings,
            start=max(0, first_gap - 1),
            caption=findings.player_caption(),
            restorable=self.unchanged_clip if result["filled"] else None,
        )
