"""Joint centres from markers on the skin: Plug-in Gait, Helen Hayes, CAST, Qualisys and numbered clusters."""

import re
from functools import lru_cache

import numpy as np

from workers.motion.naming import plain_names
from workers.motion.skeletons import SIDES
from workers.types import FloatArray

# A joint lies midway between the markers of the first group that the file has in full; * is l or r.
_SIDE_MARKERS = {
    "shoulder": ["*sho", "*saj", "*sae", "*acr", "*acromion", "*shouldertop"],
    "elbow": ["*hle *hme", "*elb *melb", "*elb *elbm", "*elbowout *elbowin", "*elb", "*hle", "*elbowout"],
    "wrist": ["*wra *wrb", "*rsp *uhe", "*rsp *usp", "*iwr *owr", "*wristin *wristout", "*wr", "*wri"],
    "knee": ["*fle *fme", "*kne *knm", "*kneeout *kneein", "*kne", "*fle", "*kneeout"],
    "ankle": ["*fal *tam", "*ank *med", "*ankleout *anklein", "*ank", "*fal", "*ankleout"],
    "heel": ["*fcc", "*hee", "*heelback"],
    "toe": ["*fm1 *fm5", "*fm2", "*forefoot2", "*toein *toeout", "*toetip"],
}
_MARKERS = {
    "head": ["lfhd rfhd lbhd rbhd", "lhdf rhdf lhdb rhdb", "headl headr"],
    "neck": ["c7 clav", "cv7 snj"],
} | {
    f"{side}_{part}": [group.replace("*", side[0]) for group in groups]
    for part, groups in _SIDE_MARKERS.items()
    for side in SIDES
}
_FRONT_OF_PELVIS = ["*asi", "*asis", "*ias", "*fwt", "*waistfront", "waist*front"]
_BACK_OF_PELVIS = [
    *("lpsi rpsi", "lpsis rpsis", "lips rips", "lbwt rbwt", "waistlback waistrback", "lwaistback rwaistback"),
    *("sacr", "vsacral", "sacrum", "waistback"),
]
# A cluster sits part-way along its segment, so a joint is roughly a blend of the clusters on either side.
_CLUSTER_BLENDS = {"hip": ("pv", "*th", 0.3), "knee": ("*th", "*sk", 0.5), "ankle": ("*sk", "*ft", 0.85)}

Markers = dict[str, FloatArray]


def joint_centres(points: FloatArray, names: tuple[str, ...]) -> dict[str, FloatArray]:
    """The path of each canonical joint that the markers place."""
    markers = {name: points[:, index] for index, name in enumerate(plain_names(names))}
    centres = {
        joint: path for joint, groups in _MARKERS.items() if (path := _midway(markers, groups)) is not None
    }
    centres = _between_clusters(markers) | centres | _hips(markers)
    if "left_hip" in centres and "right_hip" in centres:
        centres["pelvis"] = (centres["left_hip"] + centres["right_hip"]) / 2
    return centres


@lru_cache(maxsize=64)
def placed_joints(names: tuple[str, ...]) -> tuple[str, ...]:
    """Those that `joint_centres` gives for such markers."""
    return tuple(joint_centres(np.empty((0, len(names), 3)), names))


def _midway(markers: Markers, groups: list[str]) -> FloatArray | None:
    for group in map(str.split, groups):
        if all(name in markers for name in group):
            return np.divide(sum(markers[name] for name in group), len(group))
    return None


def _hips(markers: Markers) -> dict[str, FloatArray]:
    """Bell's rule: from between the front markers, 19% of their distance back, 30% down and 36% out."""
    left, right = (_midway(markers, [name.replace("*", side) for name in _FRONT_OF_PELVIS]) for side in "lr")
    back = _midway(markers, _BACK_OF_PELVIS)
    if left is None or right is None or back is None:
        return {}
    front, across = (left + right) / 2, left - right
    width = np.linalg.norm(across, axis=1, keepdims=True)
    up = np.cross(front - back, across)
    up /= np.linalg.norm(up, axis=1, keepdims=True)
    middle = front - 0.19 * np.cross(across, up) - 0.30 * width * up
    return {"left_hip": middle + 0.36 * across, "right_hip": middle - 0.36 * across}


def _between_clusters(markers: Markers) -> dict[str, FloatArray]:
    clusters: dict[str, list[FloatArray]] = {}
    for name, path in markers.items():
        if numbered := re.fullmatch(r"([a-z]+)\d", name):
            clusters.setdefault(numbered[1], []).append(path)
    centres = {}
    for side in SIDES:
        for part, (above, below, share) in _CLUSTER_BLENDS.items():
            upper, lower = (clusters.get(name.replace("*", side[0])) for name in (above, below))
            if upper and lower:
                start, end = np.mean(upper, axis=0), np.mean(lower, axis=0)
                centres[f"{side}_{part}"] = (1 - share) * start + share * end
    return centres
