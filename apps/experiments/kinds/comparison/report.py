"""What a finished comparison of two performances says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from apps.datasets.models import Clip
from apps.experiments.experiment import ClipRecord
from apps.experiments.performances.experiment import Findings
from apps.experiments.report import Column, Table
from workers.plots import Plot
from workers.steps.comparison import answer, by_joint, is_another_dance, plots
from workers.steps.lateness import in_words

MOST_OFF_TIME = 5


@dataclass(frozen=True)
class ComparisonFindings(Findings):
    clip: ClipRecord
    other: ClipRecord

    def answer(self) -> str:
        return answer(self.numbers)

    def scores(self) -> dict[str, str]:
        numbers = self.numbers
        lengths = {"Lengths": f"{self.clip.seconds:.0f} and {self.other.seconds:.0f} s"}
        if is_another_dance(numbers):
            return lengths
        passages = {"Shared passage": numbers.get("passage"), "In the second": numbers.get("other_passage")}
        shared = {name: "{:.1f} to {:.1f} s".format(*times) for name, times in passages.items() if times}
        return (shared or lengths) | {"Distance between joints": self.scale.text(numbers["difference"])}

    def background(self) -> Iterator[str]:
        yield f"The first performance is “{self.clip.name}”, and the second is “{self.other.name}”."
        if not is_another_dance(self.numbers):
            matched, stretched = (
                self.scale.text(self.numbers[key]) for key in ("difference", "evenly_stretched")
            )
            yield (
                f"With the two matched moment by moment, their joints are {matched} apart on average. If "
                f"they were only stretched to one length, it would be {stretched}. Part of the distance is "
                "the dancers' build."
            )

    def notes(self) -> Iterator[str]:
        numbers = self.numbers
        if len(pieces := numbers.get("pieces", ())) > 1:
            yield f"A video skips part of the dance at its cuts, so the match has {len(pieces)} pieces."
        if is_another_dance(numbers):
            yield "A shared passage must last 2 s, at between half and twice the tempo."
            yield "If they are the same dance, check that each clip's skeleton follows its dancer."
        elif "passage" not in numbers:
            yield "Both are matched from their first frame to their last, so trim each to the piece itself."
        elif numbers["music_offset"] is not None:
            yield "Both have the same music, so they are lined up by the sound."
        elif numbers["same_music"]:
            yield "Both have the same music, but dance this passage to different parts of it."
        else:
            yield "No music is heard in both, so the clips' starts are all that timing can be counted from."

    def moments(self) -> list[dict[str, Any]]:
        """What there is to watch: the differences in pose, and then those in time."""
        off_time = sorted(self.numbers.get("off_time", []), key=lambda each: -abs(each["late_seconds"]))
        return self.numbers.get("differences", []) + [
            each | {"text": in_words(each["late_seconds"]), "by_music": True}
            for each in sorted(off_time[:MOST_OFF_TIME], key=lambda each: each["start_seconds"])
        ]

    def pair(self, clips: Sequence[Clip | None]) -> dict[str, Any]:
        """What static/js/comparison.js needs to play the two in step."""
        is_shared = not is_another_dance(self.numbers)
        longer = max(self.clip.seconds, self.other.seconds)
        timing = [row[:2] for row in self.numbers["timing"]] if is_shared else [[0, 0], [longer, longer]]
        music_offset = self.numbers.get("music_offset")
        return {
            "clips": clips,
            "is_shared": is_shared,
            "has_music": music_offset is not None,
            "clock": {"timing": timing, "musicOffset": music_offset},
        }

    def plots(self) -> Iterator[Plot]:
        return plots(self.numbers, f"“{self.other.name}”")

    def tables(self) -> Iterator[Table]:
        if is_another_dance(self.numbers):
            return
        columns = [Column("Joint"), Column(f"Difference ({self.scale.unit})", ".1f")]
        rows = [(name.replace("_", " "), mean) for name, mean in by_joint(self.numbers).items()]
        yield Table("joints", "By joint", columns, rows)
