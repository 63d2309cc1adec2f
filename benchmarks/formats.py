"""From each format that holds a rig or arrays to a clip, against its library or the best alternative.

Times are processor time, with that of the process that reads FBX. The alternatives for AMC and MVNX only
load the numbers. Those for SMPL add forward kinematics with SciPy, as a script would.
"""

import os
import pickle
import re
import shutil
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import asfamcparser
import joblib
import mvnx
import numpy as np
import psutil
import pybvh
import ufbx
from scipy.spatial.transform import Rotation

from benchmarks.side_by_side import SAMPLES, compare, scratch
from tests.support import rigs
from workers.motion.readers.smpl import AVERAGE_ADULT, JOINTS
from workers.motion.reading import read_motions

LONG = 100_000
REPORTED = SAMPLES / "reported"


def processor_time() -> float:
    servers = [child.cpu_times() for child in psutil.Process().children()]
    return time.process_time() + sum(os.times()[2:4]) + sum(sum(times[:4]) for times in servers)


def measure(path: Path, alternative: Callable[[Path], object], name: str) -> None:
    """The mean of a second's worth of reads, since other processes are timed only to a hundredth."""
    times = []
    for work in (alternative, read_motions):
        if path.stat().st_size < 2**22:
            work(path)
        start, repeats = processor_time(), 0
        while (spent := processor_time() - start) < 1:
            for _ in range(1 + repeats):
                result: Any = work(path)
                repeats += 1
        times.append(spent / repeats)
    compare(f"{path.name}, {result[0].motion.frames:,} frames", times[1], times[0], name)


def written(name: str, *parts: str | Iterator[str]) -> Path:
    with (path := scratch() / name).open("w") as file:
        for part in parts:
            file.writelines([part] if isinstance(part, str) else part)
    return path


def numbered(frames: list[str]) -> Iterator[tuple[int, str]]:
    return enumerate(islice(cycle(frames), LONG), 1)


def bvh() -> None:
    sample = SAMPLES / "motion_formats" / "cmu_modern.bvh"
    hierarchy, _, motion = sample.read_text().partition("MOTION")
    _, frame_time, *lines = motion.strip().splitlines(keepends=True)
    rows = (line for _, line in numbered(lines[1:-1]))
    for path in (sample, written(sample.name, f"{hierarchy}MOTION\nFrames: {LONG}\n{frame_time}", rows)):
        measure(path, lambda path: pybvh.read_bvh_file(path).joint_positions(), "pybvh")


def amc() -> None:
    sample = REPORTED / "86_01.amc"
    header, *frames = re.split(r"(?m)^\d+\n", sample.read_text())
    header = header[header.index(":FULLY") :]  # the alternative refuses comments
    for pairs in (enumerate(frames, 1), numbered(frames)):
        path = written(sample.name, header, (f"{number}\n{frame}" for number, frame in pairs))
        shutil.copy(REPORTED / "86.asf", path.parent)
        measure(path, lambda path: asfamcparser.ParseAMC(str(path)), "asfamc-parser")


def xsens() -> None:
    sample = REPORTED / "xsens.mvnx"
    text, end = sample.read_text().split("</frames>")
    start, *frames = re.split(r'<frame time="\d+" index="\d+"', text)
    rows = (f'<frame time="{17 * number}" index="{number}"{frame}' for number, frame in numbered(frames))
    for path in (sample, written(sample.name, start, rows, "</frames>" + end)):
        measure(path, lambda path: mvnx.load(str(path)), "mvnx")


def ufbx_alone(path: Path) -> None:
    """Each frame's world positions. It leaves without freeing the scene, which would crash."""
    scene = ufbx.load_file(str(path), ignore_geometry=True)
    curve = scene.anim_curves[0]
    held, positions = [], []
    for moment in np.linspace(curve.min_time, curve.max_time, len(curve.keyframes)).tolist():
        held.append(posed := ufbx.evaluate_scene(scene, scene.anim, moment))
        held.append(nodes := list(posed.nodes))
        positions.append([node.node_to_world[3] for node in nodes])
    os._exit(0)


def forked(work: Callable[[Path], None], path: Path) -> None:
    if status := os.waitpid(os.fork() or work(path), 0)[1]:
        raise RuntimeError(f"{work.__name__} ended with status {status}")


def fbx() -> None:
    degrees = np.random.default_rng(0).normal(size=(LONG, 8, 3)).cumsum(axis=0).round(3)
    for path in (REPORTED / "cmu.fbx", written("synthetic.fbx", rigs.fbx(np.ones((8, 3)), degrees))):
        measure(path, lambda path: forked(ufbx_alone, path), "ufbx alone")


def posed_with_scipy(vectors: np.ndarray) -> np.ndarray:
    matrices = Rotation.from_rotvec(vectors[:, :66].reshape(-1, 3)).as_matrix().reshape(-1, 22, 3, 3)
    places, facings = {"pelvis": np.zeros((len(vectors), 3))}, {"pelvis": matrices[:, 0]}
    for number, joint in enumerate(JOINTS[1:22], 1):
        parent, offset = AVERAGE_ADULT[joint]
        places[joint] = places[parent] + facings[parent] @ offset
        facings[joint] = facings[parent] @ matrices[:, number]
    return np.stack(list(places.values()), axis=1)


def lengthened(arrays: Any, frames: int) -> dict[str, Any]:
    return {
        key: np.resize(value, (LONG, *value.shape[1:])) if np.shape(value)[:1] == (frames,) else value
        for key, value in arrays.items()
        if key not in ("marker_data", "frame_ids")
    }


def smpl() -> None:
    sample, longer = REPORTED / "gKR_sBM_cAll_d29_mKR0_ch06.pkl", scratch() / "aist.pkl"
    longer.write_bytes(pickle.dumps(lengthened(joblib.load(sample), 720)))
    for path in (sample, longer):
        measure(path, lambda path: posed_with_scipy(pickle.loads(path.read_bytes())["smpl_poses"]), "pickle")
    sample, longer = REPORTED / "smpl_amass.npz", scratch() / "amass.npz"
    np.savez(longer, **lengthened(np.load(sample), 100))
    for path in (sample, longer):
        measure(path, lambda path: posed_with_scipy(np.load(path)["poses"]), "NumPy")
    sample, longer = REPORTED / "smpl_wham.pkl", scratch() / "wham.pkl"
    joblib.dump({0: lengthened(joblib.load(sample)[0], 42)}, longer)
    for path in (sample, longer):
        measure(path, lambda path: posed_with_scipy(joblib.load(path)[0]["pose_world"]), "joblib")


def recovered_with_numpy(rows: np.ndarray) -> np.ndarray:
    angles = -2 * np.cumsum(np.r_[0, rows[:-1, 0]])
    facings = Rotation.from_rotvec(angles[:, None] * [0, 1, 0]).as_matrix()
    steps = np.insert(np.r_[[[0, 0]], rows[:-1, 1:3]], 1, 0, axis=1)
    root = np.cumsum(np.matvec(facings, steps), axis=0)[:, None]
    joints = np.hstack([rows[:, 3, None] * [0, 1, 0], rows[:, 4:67]]).reshape(-1, 22, 3)
    return joints @ facings.mT + root


def humanml3d() -> None:
    sample, longer = REPORTED / "humanml3d.npy", scratch() / "humanml3d.npy"
    np.save(longer, np.resize(np.load(sample), (LONG, 263)))
    for path in (sample, longer):
        measure(path, np.load, "numpy.load, which recovers no joints")
        measure(path, lambda path: recovered_with_numpy(np.load(path)), "NumPy, with the joints")


def main() -> None:
    with warnings.catch_warnings(action="ignore"):
        # FBX is first because its baseline forks, which takes longer once this process has grown.
        for benchmark in (fbx, bvh, smpl, humanml3d, amc, xsens):
            benchmark()


if __name__ == "__main__":
    main()
