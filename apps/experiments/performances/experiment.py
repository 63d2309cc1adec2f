"""The base of experiments whose result is a moving body."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from django.db.models import QuerySet
from django.urls import reverse

from apps.datasets.models import Clip, Dataset, Medium
from apps.experiments.experiment import ClipRecord, Experiment
from apps.experiments.performances.choosing import find_clip, longest_first, reference_to
from dancesite import storage
from workers.evaluation.fields import field_for
from workers.motion.exports import csv_lines, npz_bytes
from workers.motion.motion import CENTIMETRES, Motion
from workers.motion.storage import motion_from_bytes, motion_to_bytes
from workers.types import FloatArray

MAP_COLUMNS = 400


@dataclass(frozen=True)
class Scale:
    """Distances in terms of the body: centimetres where the clip's units are known, else its height."""

    factor: float
    unit: str

    @classmethod
    def of(cls, units: str, height: float) -> "Scale":
        return (
            cls(CENTIMETRES[units], "cm") if units in CENTIMETRES else cls(100 / (height or 1), "% of height")
        )

    def __call__(self, distance: float) -> float:
        return distance * self.factor

    def text(self, distance: float) -> str:
        return f"{self(distance):.1f}{' ' * self.unit.isalpha()}{self.unit}"


def joint_map(values: FloatArray, motion: Motion) -> dict[str, Any]:
    """Values (frames, joints) as JSON for a heat map: averaged over stretches of time, null where all NaN."""
    edges = np.unique(np.linspace(0, len(values), MAP_COLUMNS + 1).astype(int))
    counts = np.add.reduceat(np.isfinite(values), edges[:-1])
    means = np.add.reduceat(np.nan_to_num(values), edges[:-1]) / np.maximum(counts, 1)
    rows = [[float(f"{mean:.3g}") for mean in row] for row in means.T]
    return {
        "joints": motion.skeleton.joints,
        "edges": (edges / motion.fps).round(3).tolist(),
        "rows": np.where(counts.T > 0, np.array(rows, object), np.array(None)).tolist(),
    }


class PerformanceExperiment(Experiment):
    """A run keeps its own copy of what it plays, so its page outlives corrections to the clip."""

    media = (Medium.MOTION,)
    product: ClassVar[str]
    """What the resulting motion is called, on the page and in file names."""

    @classmethod
    def choose_clips(cls, dataset: Dataset, options: dict[str, Any]) -> QuerySet[Clip]:
        chosen = find_clip(dataset, options["clip"]) if options["clip"] else longest_first(dataset).first()
        if chosen is None:
            return dataset.clips.none()
        options["clip"] = reference_to(chosen)
        return dataset.clips.filter(pk=chosen.pk)

    @property
    def clip(self) -> ClipRecord:
        return self.clips[0]

    @cached_property
    def motion(self) -> Motion:
        return self.files.motion(self.clip.content)

    @property
    def scale(self) -> Scale:
        return Scale.of(**self.job.result["body"])

    def keep(self, name: str, motion: Motion) -> None:
        storage.write_bytes(f"{self.job.folder}/{name}", motion_to_bytes(motion))

    def kept(self, name: str) -> Motion:
        return motion_from_bytes(storage.read_bytes(f"{self.job.folder}/{name}"))

    def keep_result(self, original: Motion, result: Motion, height: float) -> dict[str, Any]:
        """Store what the page plays and offers, and return what every such run's result says about it."""
        from workers.reconstruction.rig import fit_rig, to_bvh

        rig = fit_rig(result)
        self.keep("original", original)
        self.keep("result", result)
        storage.write_bytes(f"{self.job.folder}/result.bvh", to_bvh(rig).encode())
        return {
            "body": {"units": original.units, "height": height},
            "rig": {"mean_error": rig.mean_error, "largest_error": rig.largest_error},
        }

    def bodies(self) -> dict[str, Motion]:
        """What the player shows."""
        # All of a reconstruction is estimated, and marking all of it would say nothing.
        return {
            "Original": self.kept("original"),
            self.product.capitalize(): replace(self.kept("result"), filled=None),
        }

    def exports(self) -> dict[str, Callable[[], bytes]]:
        return {
            f"{self.product}.csv": lambda: "".join(csv_lines(self.kept("result"))).encode(),
            f"{self.product}.npz": lambda: npz_bytes(self.kept("result")),
            f"{self.product}.bvh": lambda: storage.read_bytes(f"{self.job.folder}/result.bvh"),
        }

    def page_context(self, **more: Any) -> dict[str, Any]:
        """For templates/experiments/performances/result.html."""
        mean, largest = (
            self.scale.text(self.job.result["rig"][key]) for key in ("mean_error", "largest_error")
        )
        rig_error = f"{mean} on average and {largest} at most"
        return {"product": self.product, "credits": self.credits, "rig_error": rig_error, **more}

    def next_steps(self, **kinds: str) -> dict[str, str]:
        """A report's links: the deposit, the given kinds of run on the same clip, and the clip's page."""
        links = {"Export or deposit": "#keeping"}
        if clip := self.present_clip():
            for kind, text in kinds.items():
                links[text] = reverse(
                    "new-run", args=[clip.dataset_id], query={"kind": kind, "clip": clip.pk}
                )
            links["Open the clip"] = clip.get_absolute_url()
        return links

    def present_clip(self) -> Clip | None:
        """The clip as it is now, unless it has been deleted."""
        return self.job.dataset.clips.filter(checksum=self.clip.checksum, part=self.clip.part).first()

    def credits(self) -> dict[str, str]:
        """What an archive needs to know, from the clip's fields as they are now."""
        fields = (self.present_clip() or self.clip).fields
        known = {"performer": fields.get(field_for("dancer", fields), "")} | fields
        return {name: known.get(name, "") for name in ("performer", "place", "date", "rights")}
