"""A rigid skeleton fitted to joint positions, and written as BVH for animation software."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import null_space

from workers.errors import InputError
from workers.motion.exports import number_lines
from workers.motion.kinematics import best_rotations, rigid_tree
from workers.motion.motion import Motion
from workers.motion.performance import blocks, bridged_at, present_points, spread
from workers.names import word_characters
from workers.types import BoolArray, FloatArray, IntArray, Progress, ignore_progress

# Positions say nothing of a bone's twist, so each joint is drawn this slightly towards not turning.
STIFFNESS = 0.01
RIGID_TOLERANCE = 0.01


class Node(NamedTuple):
    joint: int
    """Where it is: one of the clip's joints."""
    parent: int
    is_pivot: bool = False


@dataclass(frozen=True, eq=False)
class Rig:
    """Nodes are in depth-first order, the root first. It is posed a block of frames at a time."""

    motion: Motion
    present: BoolArray
    nodes: list[Node]
    offsets: FloatArray

    @property
    def names(self) -> list[str]:
        joints = self.motion.skeleton.joints
        return [
            f"pivot{number}" if node.is_pivot else joints[node.joint]
            for number, node in enumerate(self.nodes)
        ]

    def errors(self, progress: Progress = ignore_progress) -> tuple[float, float]:
        """The mean and the largest distance between the rig's joints and the clip's, in the clip's units."""
        real = [number for number, node in enumerate(self.nodes) if not node.is_pivot]
        joints, total, largest = [self.nodes[number].joint for number in real], 0.0, 0.0
        for block in blocks(self.motion.frames):
            progress(block.start / self.motion.frames)
            targets, fitted, _ = self.posed(block)
            errors = np.linalg.norm((fitted - targets)[real], axis=1)[self.present[block, joints].T]
            total, largest = total + errors.sum(), max(largest, errors.max(initial=0))
        return float(total / np.count_nonzero(self.present)), float(largest)

    def posed(self, block: slice) -> tuple[FloatArray, FloatArray, FloatArray]:
        """From the root outwards, turn each node so that its children land as near as they can.

        Gives where the nodes should be and are, shape (nodes, 3, frames), and their rotations within their
        parents' frames, shape (nodes, 3, 3, frames).
        """
        joints = np.array([node.joint for node in self.nodes])
        targets = _in_space(self.motion, self.present, np.r_[block], joints).transpose(1, 2, 0).copy()
        unturned = np.broadcast_to(np.eye(3)[..., None], (3, 3, targets.shape[2]))
        fitted, local, world = targets.copy(), np.stack([unturned] * len(joints)), {-1: unturned}
        for number, children in _families(self.nodes).items():
            inherited, offsets = world[self.nodes[number].parent], self.offsets[children]
            wanted = np.einsum("cif,ijf->cjf", targets[children] - fitted[number], inherited)
            local[number] = _turn(offsets, wanted)
            world[number] = np.einsum("ijf,jkf->ikf", inherited, local[number])
            fitted[children] = fitted[number] + np.einsum("ijf,cj->cif", world[number], offsets)
        return targets, fitted, local


def fit_rig(motion: Motion) -> Rig:
    """Gaps are bridged in straight lines, since BVH cannot leave one. A 2D clip becomes a flat figure."""
    present = present_points(motion.positions)
    seen = np.flatnonzero(present.any(axis=0)).tolist()
    if len(seen) < 2:
        raise InputError("The clip shows fewer than two joints, so it has no skeleton to export.")
    names = [motion.skeleton.joints[joint] for joint in seen]
    bones = [(seen.index(a), seen.index(b)) for a, b in motion.skeleton.bones if a in seen and b in seen]
    shown = np.flatnonzero(present.any(axis=1))
    frames = shown[spread(len(shown))]
    sample = _in_space(motion, present, frames, np.array(seen))
    nodes = _nodes(rigid_tree(motion.positions[frames][:, seen], bones, names), sample)
    targets = sample[:, [node.joint for node in nodes]]
    centred = targets - targets[:, :1]
    rest = int(np.linalg.norm(centred - np.median(centred, axis=0), axis=2).sum(axis=1).argmin())
    offsets = np.zeros((len(nodes), 3))
    for number, children in _families(nodes).items():
        offsets[children] = _rest_shape(targets[:, children] - targets[:, [number]], rest)
    return Rig(motion, present, [node._replace(joint=seen[node.joint]) for node in nodes], offsets)


def _in_space(motion: Motion, present: BoolArray, frames: IntArray, joints: IntArray) -> FloatArray:
    positions = bridged_at(motion, present, frames, joints)
    return positions if motion.dimensions == 3 else np.pad(positions, [(0, 0), (0, 0), (0, 1)])


def _families(nodes: list[Node]) -> dict[int, list[int]]:
    """The children of each node that has any, parents first."""
    families = defaultdict(list)
    for number, node in enumerate(nodes[1:], 1):
        families[node.parent].append(number)
    return families


def _nodes(tree: list[tuple[int, int]], positions: FloatArray) -> list[Node]:
    """A joint has one rotation. So where its bones move apart, as a thigh does from the line between the
    hips, all but the first hang from a pivot of their own, at the same place."""
    nodes, node_of = [Node(tree[0][0], -1)], {tree[0][0]: 0}
    for parent, child in tree:
        siblings = [other for start, other in tree if start == parent]
        above = node_of[parent]
        if child != siblings[0] and not _is_rigid(positions[:, siblings] - positions[:, [parent]]):
            nodes.append(Node(parent, above, is_pivot=True))
            above = len(nodes) - 1
        node_of[child] = len(nodes)
        nodes.append(Node(child, above))
    return nodes


def _is_rigid(bones: FloatArray) -> bool:
    products = bones @ bones.transpose(0, 2, 1)  # lengths and angles, whichever way the whole is turned
    return bool(products.std(axis=0).max() <= RIGID_TOLERANCE * products.mean(axis=0).max())


def _turn(offsets: FloatArray, wanted: FloatArray) -> FloatArray:
    """The rotations (3, 3, frames) that take `offsets` (bones, 3) nearest to `wanted` (bones, 3, frames)."""
    straight = STIFFNESS * (np.linalg.norm(offsets) or 1)
    if len(offsets) > 1:
        pull = np.broadcast_to(straight * np.eye(3)[..., None], (3, *wanted.shape[1:]))
        shape, points = np.vstack([offsets, pull[..., 0]]), np.vstack([wanted, pull]).transpose(2, 0, 1)
        return best_rotations(shape, points).transpose(1, 2, 0)
    # Most joints have one bone. For them the same answer is a swing, by Rodrigues' formula.
    (a, b, c), (x, y, z) = offsets[0], wanted[0]
    axis = np.array([b * z - c * y, c * x - a * z, a * y - b * x])
    sin, cos = np.linalg.norm(axis, axis=0), offsets[0] @ wanted[0] + 2 * straight**2
    is_straight = sin <= 1e-9 * np.abs(cos)  # or folded right back, about any axis across the bone
    axis[:, is_straight] = null_space(offsets)[:, :1] if is_straight.any() else 0
    axis /= np.linalg.norm(axis, axis=0)
    sin, cos = np.array([sin, cos]) / np.hypot(sin, cos).clip(1e-300)
    rotations = axis[:, None] * (axis * (1 - cos))
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        rotations[i, i] += cos
        rotations[k, j] += sin * axis[i]
        rotations[j, k] -= sin * axis[i]
    return rotations


def _rest_shape(bones: FloatArray, rest: int) -> FloatArray:
    """The usual arrangement of the bones (frames, n, 3) that leave one joint, turned as in frame `rest`."""
    if bones.shape[1] == 1:
        lengths = np.linalg.norm(bones, axis=2)
        return bones[rest] * np.median(lengths) / (lengths[rest] or 1)
    return np.median(bones @ best_rotations(bones[rest], bones), axis=0)


def bvh_pieces(rig: Rig) -> Iterator[bytes]:
    header = [
        "HIERARCHY",
        *_hierarchy(rig, 0),
        "MOTION",
        f"Frames: {rig.motion.frames}",
        f"Frame Time: {1 / rig.motion.fps:.8f}",
    ]
    yield "".join(f"{line}\n" for line in header).encode()
    last = np.zeros((1, 3 * len(rig.nodes)))
    for block in blocks(rig.motion.frames):
        _, fitted, local = rig.posed(block)
        angles = np.vstack([last, _zxy_degrees(local).reshape(last.size, -1).T])
        angles[1:] -= 360 * np.rint(np.diff(angles, axis=0) / 360).cumsum(axis=0)  # no leap of a whole turn
        last = angles[-1:]
        yield number_lines(np.hstack([fitted[0].T, angles[1:]]).round(5)).replace(b",", b" ")


def _zxy_degrees(rotations: FloatArray) -> FloatArray:
    """Shape (nodes, 3, frames). The last angle makes up for the first, which gimbal lock leaves open."""
    (xx, xy, xz), (yx, yy, yz), (_, zy, _) = rotations.transpose(1, 2, 0, 3)
    z = np.arctan2(-xy, yy)
    cos, sin = np.cos(z), np.sin(z)
    x, y = np.arctan2(zy, cos * yy - sin * xy), np.arctan2(cos * xz + sin * yz, cos * xx + sin * yx)
    return np.degrees(np.stack([z, x, y], axis=1))


def _hierarchy(rig: Rig, joint: int) -> list[str]:
    names = [word_characters(name, also=".:-_", others="_") for name in rig.names]
    name = names[joint] if names.index(names[joint]) == joint else f"{names[joint]}_{joint}"
    children = [
        line
        for child, node in enumerate(rig.nodes)
        if node.parent == joint
        for line in _hierarchy(rig, child)
    ]
    body = [
        "OFFSET {:.6f} {:.6f} {:.6f}".format(*rig.offsets[joint]),
        f"CHANNELS {'3' if joint else '6 Xposition Yposition Zposition'} Zrotation Xrotation Yrotation",
        *(children or ["End Site", "{", "\tOFFSET 0 0 0", "}"]),
    ]
    return [f"{'JOINT' if joint else 'ROOT'} {name}", "{", *(f"\t{line}" for line in body), "}"]
