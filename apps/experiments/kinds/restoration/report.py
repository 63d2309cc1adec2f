"""What a finished restoration says."""

from collections.abc import Iterator
from dataclasses import dataclass

from apps.experiments.performances.experiment import Findings
from workers.plots import Plot
from workers.restoration.findings import answer, error_text, plots


@dataclass(frozen=True)
class RestorationFindings(Findings):
    longest_gap: float

    def answer(self) -> str:
        return answer(self.numbers)

    def scores(self) -> dict[str, str]:
        scores = {
            "Points filled": f"{self.numbers['filled']:,}",
            "Still missing": f"{self.numbers['missing']:,}",
        }
        if self.numbers["rehearsals"]:
            scores |= {
                "Error in the test": error_text(self.numbers, "restored"),
                "With a straight line": error_text(self.numbers, "linear"),
            }
        return scores

    def notes(self) -> Iterator[str]:
        if self.numbers["missing"]:
            yield (
                f"Gaps longer than {self.longest_gap:g} s stay gaps, as do joints that were never "
                "seen and more than a second without the dancer."
            )

    def background(self) -> Iterator[str]:
        yield "A point is one joint in one frame. Observed points are unchanged, and filled ones are marked."
        if rehearsals := self.numbers["rehearsals"]:
            yield (
                f"To measure the error, an elbow and wrist, or a knee and ankle, were hidden and restored at "
                f"{len(rehearsals)} places where they had been seen. Each such test is called a rehearsal. "
                "Any jitter in the tracking counts as error."
            )

    def player_caption(self) -> str:
        if example := self.numbers["example"]:
            return (
                f"As a test, the {example['limb']} was hidden from {example['seconds']:.1f} s and restored. "
                "This rehearsal is in none of the downloads."
            )
        return "Filled limbs are dashed."

    def plots(self) -> Iterator[Plot]:
        return plots(self.numbers)
