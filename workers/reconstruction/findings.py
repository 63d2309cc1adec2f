"""What a reconstruction found, read from its numbers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from workers.motion.findings import Numbers, Result, Scale
from workers.motion.retiming import Retiming
from workers.plots import Plot
from workers.reconstruction.key_poses import KeyPose
from workers.reconstruction.plots import plots
from workers.reconstruction.settings import Candidate

RIVALS = {"published": "paper", "one_state": "one_state", "kmeans": "kmeans"}


@dataclass(frozen=True, eq=False, repr=False)
class Reconstruction(Result):
    """Its `motion` is the clip as the best model describes it."""

    recipe: str

    @property
    def answer(self) -> str:
        return answer(self.numbers)

    @property
    def summary(self) -> dict[str, Any]:
        return summarise(self.numbers)

    @property
    def best(self) -> Candidate:
        return Candidate(**self.summary["best"])

    @property
    def key_poses(self) -> list[KeyPose]:
        """In order of first appearance."""
        return [KeyPose(pose["key_seconds"], pose["passages"]) for pose in self.numbers["motifs"]]

    def plots(self) -> Iterable[Plot]:
        return plots(self.numbers, self.recipe)


def answer(numbers: Numbers) -> str:
    test, text = numbers["families"][0]["test"], Scale.of(numbers).text
    model, still = text(test["joint_error"]), text(test["mean_pose"])
    return (
        f"Found {key_pose_count(numbers)}. On frames that it had not seen, the model is {model} off per "
        f"joint; holding the mean pose is {still} off."
    )


def key_pose_count(numbers: Numbers) -> str:
    count = len(numbers["motifs"])
    return f"{count} key pose{'s' * (count != 1)}"


def summarise(numbers: Numbers) -> dict[str, Any]:
    best, scale = numbers["families"][0], Scale.of(numbers)
    test = best["test"]
    return {
        "best": Candidate(*best["candidate"])._asdict(),
        "candidates": len(numbers["trials"]),
        "fitness": min(trial["fitness"] for trial in numbers["trials"]),
        "units": scale.unit,
        "held_out_error": scale(test["joint_error"]),
        "fitted_error": scale(best["training"]["joint_error"]),
        "mean_pose_error": scale(test["mean_pose"]),
        "pca_limit": scale(test["pca_limit"]),
        "held_out_error_from_codes": scale(test["coded"]["joint_error"]),
        "bits_per_second": test["coded"]["bits_per_second"],
        **{f"{name}_error": scale(test[key]["joint_error"]) for key, name in RIVALS.items() if test.get(key)},
        "key_poses": len(numbers["motifs"]),
        "motifs": len(numbers["motifs"]),
        "cut_short": numbers["cut_short"],
    }


def retimed(numbers: Numbers, retiming: Retiming) -> Numbers:
    """A key pose that has been trimmed away keeps its place, and so the others keep their numbers."""
    motifs = [
        motif
        | {
            "passages": retiming.passages(motif["passages"]),
            "key_seconds": retiming.seconds(key) if retiming.shows(key := motif["key_seconds"]) else None,
        }
        for motif in numbers["motifs"]
    ]
    return retiming.along(numbers, "held_out_from") | {
        "motifs": motifs,
        "trace": retiming.along(numbers["trace"], "seconds"),
        "errors": retiming.along(numbers["errors"], "edges"),
        "families": [
            best | {"trace": retiming.along(best["trace"], "seconds")} for best in numbers["families"]
        ],
    }
