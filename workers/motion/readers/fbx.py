"""FBX, binary or text, through ufbx: a clip for each take that moves the skeleton."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import ufbx

from workers import limits
from workers.errors import InputError, blaming_file
from workers.isolation import read_isolated
from workers.motion.capture import Capture
from workers.motion.corrections import HIGHEST_FPS, Corrections
from workers.motion.posing import FRAMES_AT_ONCE, Link, bones_of, by_quaternions, by_scales, pose_skeleton
from workers.motion.timeline import usual_rate
from workers.types import FloatArray, Progress

UNIT_METRES = {1.0: "m", 0.01: "cm", 0.001: "mm"}
_POINT_KINDS = (ufbx.ElementType.UNKNOWN, ufbx.ElementType.EMPTY, ufbx.ElementType.MARKER)

_held: list[Any] = []


def read(path: Path, corrections: Corrections, progress: Progress) -> list[Capture]:
    crashed = "The FBX library stopped on this file; export it again, or as BVH."
    return read_isolated(_captures, path, crashed, progress)


def _hold(element: Any) -> Any:
    """The binding (0.0.5) gives out elements without counting the reference, so letting one go frees it while
    the scene still uses it. So each is held until this process, which is the file's own, ends.
    """
    _held.append(element)
    return element


def _each(elements: Any) -> list[Any]:
    return [_hold(elements[index]) for index in range(len(_hold(elements)))]


def _captures(path: Path) -> list[Capture]:
    scene = _load(path)
    nodes = _each(scene.nodes)  # parents come first
    parents = [-1 if node.is_root else _hold(node.parent).typed_id for node in nodes]
    joints = _joints(nodes, parents)
    carriers = sorted({*joints, *(above for joint in joints for above in _ancestors(joint, parents))})
    ids = {nodes[number].element_id for number in carriers}
    takes = [(take, curves) for take in _each(scene.anim_stacks) if (curves := _curves(take, ids))]
    if not takes:
        raise InputError("The file has no animated skeleton; export it again with the animation baked in.")
    limits.check_limit(len(takes), limits.CLIPS_IN_FILE, "clips")
    settings = _hold(scene.settings)
    units = UNIT_METRES.get(round(settings.unit_meters, 6))
    place = {number: index for index, number in enumerate(carriers)}
    tree = [(nodes[number], place.get(parents[number], -1)) for number in carriers]
    nearest = [next((joints.index(n) for n in _ancestors(j, parents) if n in joints), -1) for j in joints]
    captures: list[Capture] = []
    for take, curves in takes:
        times, fps = _times(take, curves, settings.frames_per_second)
        limits.check_clip_size(len(times) + sum(len(each.points) for each in captures), len(carriers))
        points = _positions(_hold(take.anim), tree, times)[:, [place[joint] for joint in joints]]
        capture = Capture(
            points if units else points * np.float32(settings.unit_meters),
            names=tuple(nodes[joint].name for joint in joints),
            bones=bones_of(nearest),
            fps=fps,
            is_right_handed=True,
            units=units or "m",
            zeros_are_real=True,
            part=take.name if len(takes) > 1 else "",
        )
        captures.append(capture)
    if len({capture.part for capture in captures}) < len(captures):
        return [replace(each, part=f"{each.part} {number}") for number, each in enumerate(captures, 1)]
    return captures


def _load(path: Path) -> Any:
    with blaming_file((ufbx.UfbxError,), "The file is cut short, damaged or not FBX; export it again."):
        try:
            scene = ufbx.load_file(
                str(path),
                file_format=ufbx.FileFormat.FBX,
                ignore_geometry=True,
                ignore_embedded=True,
                # With these, every node simply takes on its parent's whole transform.
                inherit_mode_handling=ufbx.InheritModeHandling.HELPER_NODES,
            )
        except ufbx.OutOfMemoryError as error:
            raise MemoryError from error
        except ufbx.UnsupportedVersionError as error:
            raise InputError("This version of FBX is not read; export it as FBX 2020, or as BVH.") from error
    return _hold(scene)


def _ancestors(number: int, parents: list[int]) -> Iterator[int]:
    while (number := parents[number]) >= 0:
        yield number


def _joints(nodes: list[Any], parents: list[int]) -> list[int]:
    """The bones, with hips that are only a node between them; without bones, the markers and empty nodes."""
    bones = {number for number, node in enumerate(nodes) if node.attrib_type == ufbx.ElementType.BONE}
    branches = Counter(parents[bone] for bone in bones)
    joints = [
        number
        for number, node in enumerate(nodes)
        if not (node.is_root or node.is_scale_helper)
        and (number in bones or branches[number] > 2 if bones else node.attrib_type in _POINT_KINDS)
    ]
    limits.check_limit(len(joints), limits.JOINTS, "joints")
    return joints


def _curves(take: Any, element_ids: set[int]) -> list[Any]:
    """Those that move any of the elements."""
    curves = []
    for layer in _each(take.layers):
        for animated in _each(layer.anim_props):
            if _hold(animated.element).element_id in element_ids:
                curves += _each(_hold(animated.anim_value).curves)
    return [curve for curve in curves if curve is not None and len(_hold(curve.keyframes)) > 1]


def _times(take: Any, curves: list[Any], scene_fps: float) -> tuple[FloatArray, float]:
    """The take's span, as far as it has keys. A capture keeps its own rate in a scene set to a lower one."""
    start, stop = min(curve.min_time for curve in curves), max(curve.max_time for curve in curves)
    if max(start, take.time_begin) < min(stop, take.time_end):
        start, stop = max(start, take.time_begin), min(stop, take.time_end)
    densest = max(curves, key=lambda curve: len(curve.keyframes))
    keys, span = len(densest.keyframes), densest.max_time - densest.min_time
    key_rate = (keys - 1) / span if keys > 10 and span > 0 else 0
    fps = key_rate if 1.01 * scene_fps < key_rate <= HIGHEST_FPS else scene_fps
    if not 0 < fps <= HIGHEST_FPS:
        raise InputError("The file has no usable frame rate; set one and export it again.")
    limits.check_limit((stop - start) * fps, limits.FRAMES, "frames")
    return start + np.arange(round((stop - start) * fps) + 1) / fps, usual_rate(fps)


def _positions(animation: Any, tree: list[tuple[Any, int]], times: FloatArray) -> FloatArray:
    blocks = []
    for start in range(0, len(times), FRAMES_AT_ONCE):
        moments = times[start : start + FRAMES_AT_ONCE].tolist()
        links = [_link(animation, node, parent, moments) for node, parent in tree]
        blocks.append(pose_skeleton(links, len(moments)))
    return np.concatenate(blocks)


def _link(animation: Any, node: Any, parent: int, moments: list[float]) -> Link:
    """Each transform is a translation, a quaternion and a scale."""
    transforms = map(partial(ufbx.evaluate_transform, animation, node), moments)
    values = np.fromiter(chain.from_iterable(chain.from_iterable(transforms)), np.float32).reshape(-1, 10).T
    return Link(parent, values[:3], [by_quaternions(values[3:7]), by_scales(values[7:])])
