"""A reconstruction from clip to result, and the tasks that it is made of."""

import time
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from workers.motion.findings import Numbers, Scale, joint_map, size_of
from workers.motion.motion import Motion
from workers.motion.performance import Performance, blocks, bridged_at, present_points
from workers.motion.storage import frames_of
from workers.reconstruction import assessment
from workers.reconstruction.findings import Reconstruction
from workers.reconstruction.key_poses import key_poses
from workers.reconstruction.recipes import make_recipe
from workers.reconstruction.schedule import schedule
from workers.reconstruction.settings import Candidate, ModelSettings, Settings, check_length, modelled_stride
from workers.types import Progress, ignore_progress


def reconstruct(clip: Motion, **options: Any) -> Reconstruction:
    """Search for the hidden Markov model that rebuilds a clip best, and find the clip's key poses.

    The clip's positions have shape (frames, joints, 2 or 3) in any units, with NaN where missing, and the
    result's `motion` has the same shape and units. Its `summary` gives mean distances between joints, in
    centimetres or, where the units are unknown, in percent of the dancer's height.

    The options are a run's, as `Settings` lists them: for example `recipe` ("default" or "paper"), `minutes`
    of processor time for the search, `min_states`, `max_states`, `repeats` and `seed`. It uses one core.
    """
    settings = Settings(**options).checked()
    tasks, rounds = Tasks(clip, settings.model), schedule(settings)
    try:
        current = next(rounds)
        while True:
            current = rounds.send([getattr(tasks, name)(**arguments) for name, arguments in current.tasks])
    except StopIteration as end:
        numbers = end.value
    return Reconstruction(numbers.pop("motion"), numbers, settings.recipe)


class Tasks:
    """What the rounds of a `schedule` ask for. A candidate may be any sequence of its three genes."""

    def __init__(self, clip: Motion, settings: ModelSettings) -> None:
        check_length(clip.frames)
        self.clip, self.stride = clip, modelled_stride(clip.frames, clip.fps)
        self.performance = Performance.of(frames_of(clip, slice(None, None, self.stride)))
        self.settings = settings
        self.split = self.performance.split()
        self.recipe = make_recipe(self.performance, self.split.training, settings)

    def fit(
        self, candidates: list[Any], seconds: float | None, progress: Progress = ignore_progress
    ) -> list[Numbers]:
        """At least the first candidate, and the others while there is time."""
        trials: list[Numbers] = []
        start = last = time.process_time()
        for trial in assessment.try_candidates(
            self.recipe, [Candidate(*each) for each in candidates], self.split.validation
        ):
            before, last = last, time.process_time()
            trials.append(asdict(trial) | {"seconds": round(last - before, 4)})
            progress(len(trials) / len(candidates))
            if seconds and last - start > seconds:
                break
        return trials

    def assess(self, candidate: list[Any]) -> Numbers:
        return asdict(assessment.assess(self.recipe, Candidate(*candidate)))

    def sweep(self, candidate: list[Any]) -> list[Numbers]:
        points = assessment.sweep_components(self.performance, self.settings, Candidate(*candidate))
        return [asdict(point) for point in points]

    def check_fold(self, candidate: list[Any], fold: int) -> Numbers:
        return asdict(assessment.check_fold(self.performance, self.settings, Candidate(*candidate), fold))

    def rebuild(self, candidate: list[Any]) -> dict[str, Any]:
        """The whole performance from the best model, under "motion", with its errors and key poses."""
        recipe, performance, best = self.recipe, self.performance, Candidate(*candidate)
        model, original, everything = recipe.fit(best), performance.motion, np.arange(len(performance.poses))
        poses = recipe.space.poses(assessment.reconstruct_all(recipe, model))
        step = f"Reconstructed by a {best}, along the original's path across the floor."
        errors, size = performance.on_clip(performance.errors(everything, poses)), size_of(performance)
        found = key_poses(performance, recipe.decode(model, everything).states)
        thinned = {"modelled_fps": original.fps} if self.stride > 1 else {}
        return (
            size
            | thinned
            | {
                "motion": self._at_every_frame(performance.as_motion(poses, step)),
                "explained": recipe.space.explained.tolist(),
                "components": recipe.space.components,
                "held_out_from": [
                    float(performance.frames[part[0]] / original.fps) for part in self.split[1:]
                ],
                "mean_pose_metrics": asdict(assessment.mean_pose_metrics(recipe, self.split.test)),
                "trace": asdict(assessment.Trace.of(performance, recipe.latent(everything))),
                "errors": joint_map(errors, original, Scale.of(size).factor),
                "motifs": [
                    asdict(pose) | {"name": ""} for pose in found
                ],  # the name that stored results have
            }
        )

    def _at_every_frame(self, modelled: Motion) -> Motion:
        """With straight lines between the modelled frames, wherever the clip shows the dancer."""
        if self.stride == 1:
            return modelled
        positions = np.full(self.clip.positions.shape, np.nan, np.float32)
        positions[:: self.stride] = modelled.positions
        whole = replace(modelled, positions=positions, fps=self.clip.fps, cuts=self.clip.cuts)
        known, shown = present_points(positions), Performance.of(self.clip).frames
        for frames in (shown[block] for block in blocks(len(shown))):
            positions[frames] = bridged_at(whole, known, frames, np.arange(known.shape[1]))
        step = f"Modelled at {modelled.fps:g} frames a second, with straight lines between those frames."
        return replace(whole, filled=present_points(positions), history=(*whole.history, step))
