"""The canonical joint names, the bones between them, and the layouts that files use without naming them."""

from functools import cache, lru_cache

from workers.motion.motion import Skeleton

SIDES = ("left", "right")


def both(*parts: str) -> tuple[str, ...]:
    """Each part on the left, then on the right: `left_eye, right_eye, left_ear, right_ear`."""
    return tuple(f"{side}_{part}" for part in parts for side in SIDES)


def left(*parts: str) -> tuple[str, ...]:
    return tuple(f"left_{part}" for part in parts)


def right(*parts: str) -> tuple[str, ...]:
    return tuple(f"right_{part}" for part in parts)


def opposite(joint: str) -> str:
    """The same joint on the other side, or itself if it has no side."""
    side, _, part = joint.partition("_")
    return f"{SIDES[1 - SIDES.index(side)]}_{part}" if side in SIDES and part else joint


ARM = ("shoulder", "elbow", "wrist")
LEG = ("hip", "knee", "ankle")
LIMB_JOINTS = both(*ARM, *LEG)
LIMB_TOPS = dict(zip(both("arm", "leg"), both("elbow", "knee"), strict=True))
"""Each limb's first joint that is not on the trunk."""

# Each joint hangs from the first of these that the skeleton has, on its own side.
_TRUNK_PARENTS = {
    "pelvis": (),
    "spine": ("pelvis",),
    "chest": ("spine", "pelvis"),
    "neck": ("chest", "spine", "pelvis"),
    "head": ("neck", "chest"),
    "head_top": ("head", "nose", "neck"),
    "nose": ("head", "neck"),
}
_SIDE_PARENTS = {
    "eye": ("nose", "head"),
    "eye_inner": ("eye",),
    "eye_outer": ("eye",),
    "mouth": ("nose",),
    "ear": ("eye", "nose", "head"),
    "collar": ("chest", "neck"),
    "shoulder": ("collar", "neck", "chest"),
    "elbow": ("shoulder",),
    "wrist": ("elbow",),
    "hand": ("wrist",),
    "hand_tip": ("hand", "wrist"),
    "thumb": ("wrist",),
    "index": ("wrist",),
    "pinky": ("wrist",),
    "hip": ("pelvis",),
    "knee": ("hip",),
    "ankle": ("knee",),
    "heel": ("ankle",),
    "toe": ("ankle",),
    "small_toe": ("toe", "ankle"),
}
_PARENTS: dict[str, tuple[str, ...]] = _TRUNK_PARENTS | {
    f"{side}_{part}": tuple(parent if parent in _TRUNK_PARENTS else f"{side}_{parent}" for parent in parents)
    for part, parents in _SIDE_PARENTS.items()
    for side in SIDES
}
CANONICAL_JOINTS = tuple(_PARENTS)

COCO_JOINTS = ("nose", *both("eye", "ear"), *LIMB_JOINTS)
MEDIAPIPE_JOINTS = (
    "nose",
    *left("eye_inner", "eye", "eye_outer"),
    *right("eye_inner", "eye", "eye_outer"),
    *both("ear", "mouth", *ARM, "pinky", "index", "thumb", *LEG, "heel", "toe"),
)
_FOOT = ("toe", "small_toe", "heel")
_HALPE = (*COCO_JOINTS, "head_top", "neck", "pelvis", *both(*_FOOT))
_FACE_AND_HANDS = (
    *(f"face_{n}" for n in range(68)),
    *(f"{side}_fingers_{n}" for side in SIDES for n in range(21)),
)
_OPENPOSE_ARMS = ("nose", "neck", *right(*ARM), *left(*ARM))
_OPENPOSE_REST = (*right(*LEG), *left(*LEG), "right_eye", "left_eye", "right_ear", "left_ear")
_KINECT = (
    *("pelvis", "spine", "neck", "head"),
    *(*left(*ARM, "hand"), *right(*ARM, "hand"), *left(*LEG, "toe"), *right(*LEG, "toe")),
)
_SMPL = (
    *("pelvis", *both("hip"), "spine", *both("knee"), "spine_2", *both("ankle"), "chest", *both("toe")),
    *("neck", *both("collar"), "head", *both(*ARM, "hand")),
)

SCHEMES = {
    "COCO-17": COCO_JOINTS,
    "COCO-WholeBody": (*COCO_JOINTS, *left(*_FOOT), *right(*_FOOT), *_FACE_AND_HANDS),
    "MediaPipe-33": MEDIAPIPE_JOINTS,
    "MediaPipe without the face": MEDIAPIPE_JOINTS[11:],
    "Nose and limbs": ("nose", *LIMB_JOINTS),
    "BODY_25": (*_OPENPOSE_ARMS, "pelvis", *_OPENPOSE_REST, *left(*_FOOT), *right(*_FOOT)),
    "OpenPose-18": (*_OPENPOSE_ARMS, *_OPENPOSE_REST),
    "Halpe-26": _HALPE,
    "Halpe-136": (*_HALPE, *_FACE_AND_HANDS),
    "SMPL": _SMPL,
    "SMPL-22": _SMPL[:22],
    "Human3.6M": (
        "pelvis",
        *right(*LEG),
        *left(*LEG),
        "spine",
        "neck",
        "nose",
        "head",
        *left(*ARM),
        *right(*ARM),
    ),
    "Kinect v1": _KINECT,
    "Kinect v2": (*_KINECT, "chest", *left("hand_tip", "thumb"), *right("hand_tip", "thumb")),
    "Azure Kinect": (
        *("pelvis", "spine", "chest", "neck"),
        *left("collar", *ARM, "hand", "hand_tip", "thumb"),
        *right("collar", *ARM, "hand", "hand_tip", "thumb"),
        *(*left(*LEG, "toe"), *right(*LEG, "toe"), "head", "nose", *left("eye", "ear"), *right("eye", "ear")),
    ),
    "ImperialDance": (
        *("right_knee", "right_toe", "right_hip", "left_hip", "left_ankle", "right_collar", "left_wrist"),
        *("right_wrist", "left_elbow", "left_collar", "right_ankle", "neck", "left_knee", "chest", "head"),
        *("left_toe", "spine", "right_shoulder", "left_shoulder", "pelvis", "right_elbow"),
    ),
}


@lru_cache(maxsize=64)
def bones_between(joints: tuple[str, ...]) -> tuple[tuple[int, int], ...]:
    """The bones that join whichever canonical joints there are into one figure."""
    index = {joint: number for number, joint in enumerate(joints)}
    pairs = [
        (next((parent for parent in _PARENTS.get(joint, ()) if parent in index), ""), joint)
        for joint in joints
    ]
    has_upper_trunk = "neck" in index or "chest" in index
    if not has_upper_trunk:
        pairs += [("left_shoulder", "right_shoulder")]
        pairs += zip(both("shoulder"), both("ear") if "left_ear" in index else ("nose", "nose"), strict=True)
    if "pelvis" not in index:
        pairs += [("left_hip", "right_hip")]
    if "pelvis" not in index or not has_upper_trunk:
        pairs += zip(both("hip"), both("shoulder"), strict=True)
    return tuple((index[start], index[end]) for start, end in pairs if start in index and end in index)


@cache
def scheme_skeleton(scheme: str) -> Skeleton:
    return Skeleton(SCHEMES[scheme], bones_between(SCHEMES[scheme]), scheme)


COCO = scheme_skeleton("COCO-17")


def parents_in(skeleton: Skeleton) -> dict[int, int]:
    """What each joint hangs from, without the lines that only close a figure, as from hip to shoulder."""
    joints = skeleton.joints
    if not skeleton.scheme:  # its bones were guessed, and have no direction
        return {}
    is_drawn = skeleton.bones == bones_between(joints)
    return {
        child: parent
        for parent, child in skeleton.bones
        if not is_drawn or joints[parent] in _PARENTS[joints[child]]
    }
