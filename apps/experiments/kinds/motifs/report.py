"""What a finished run of motifs says and shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from apps.experiments.experiment import ClipRecord
from apps.experiments.performances.motifs import Motif, NamedPassage
from apps.experiments.report import Report
from workers.steps.motifs.findings import Motifs, about, counted

if TYPE_CHECKING:
    from apps.experiments.kinds.motifs.plan import MotifsExperiment

LOOPS = 4


@dataclass(frozen=True)
class Card:
    motif: Motif
    facts: str
    loops: list[NamedPassage]


@dataclass(frozen=True)
class View:
    """One clip of a run at one level, as the page shows it."""

    experiment: "MotifsExperiment"
    found: Motifs
    position: int

    @property
    def clip(self) -> ClipRecord:
        return self.experiment.clips[self.position]

    @property
    def can_play(self) -> bool:
        return bool(self.experiment.chosen or self.experiment.unchanged_at(self.position))

    @cached_property
    def motifs(self) -> list[Motif]:
        return self.experiment.motifs(self.found.level)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """For the timeline."""
        blocks = [
            {
                "start": each.start,
                "stop": each.stop,
                "label": f"{self.motifs[each.number - 1].given_name or each.number}{' ⇄' * each.mirrored}",
                "colour": each.number - 1,
                "motif": each.number,
                "mirrored": each.mirrored,
            }
            for each in self.experiment.passages(self.found.level)
            if each.position == self.position
        ]
        rows = [{"name": "Motifs", "blocks": blocks}]
        if (phrase := self.found.phrase) and (
            repeats := [each for each in phrase.passages if each.clip == self.position]
        ):
            label = " → ".join(map(str, phrase.motifs))
            blocks = [{"start": start, "stop": stop, "label": label} for _, start, stop, _ in repeats]
            rows.append({"name": "The phrase that repeats most", "blocks": blocks})
        return rows

    @property
    def cards(self) -> Iterator[Card]:
        """The motifs that the clip has."""
        for motif, found in zip(self.motifs, self.found.motifs, strict=True):
            if any(each.position == self.position for each in motif.passages):
                clips = len({each.position for each in motif.passages})
                mirrored = sum(each.mirrored for each in motif.passages)
                facts = [
                    counted(len(motif.passages), "passage") + (f" in {clips:,} clips" if clips > 1 else ""),
                    f"about every {about(found.every_seconds)}" if found.every_seconds else "",
                    f"{mirrored:,} as a mirror image" if mirrored else "",
                    f"the mirror image of {self.motifs[found.mirror_of - 1].name}" if found.mirror_of else "",
                    "danced to both sides" if found.both_sides else "",
                ]
                yield Card(motif, ", ".join(filter(None, facts)), self.loops(motif))

    def loops(self, motif: Motif) -> list[NamedPassage]:
        """One in this clip, the most typical, any mirror image, and others spread among them."""
        passages = motif.passages
        here = [each for each in passages if each.position == self.position]
        mirrored = [each for each in passages if each.mirrored]
        spread = passages[:: -(-len(passages) // LOOPS)]
        chosen: list[NamedPassage] = []
        for each in (*here[:1], motif.key, *mirrored[:1], *spread[::-1], *passages[:LOOPS]):
            if each and each not in chosen:
                chosen.append(each)
        return sorted(
            chosen[:LOOPS], key=lambda each: (each.position != self.position, each.position, each.start)
        )


def report_of(experiment: "MotifsExperiment") -> Report:
    numbers = experiment.job.result
    found = Motifs(numbers)
    view = View(experiment, found, found.passages[0].clip if found.passages else 0)
    notes = [*map(experiment.outdated_note, experiment.outdated)] if experiment.chosen else []
    notes += found.remarks()
    if numbers["learnt_seconds"] < numbers["seconds"]:
        notes.append(
            f"The motifs were found in {numbers['learnt_seconds'] / 60:.0f} minutes, spread evenly through "
            f"all {numbers['seconds'] / 60:,.0f}, and the rest was matched to them."
        )
    if (wanted := experiment.options["motifs"]) and len(found.motifs) < wanted:
        notes.append(f"The dance does not divide into as many as {wanted} motifs.")
    return Report(
        answer=found.answer,
        notes=notes,
        actions=experiment.next_runs() if experiment.chosen else {},
        links=experiment.links() if experiment.chosen else {},
        template="experiments/motifs/result.html",
        context={
            "view": view,
            "motifs": view.motifs,
            "diagnostics": list(found.plots()),
            "levels": [found.at_level(level) for level in range(1, found.levels + 1)],
        },
    )
