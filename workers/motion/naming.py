"""From the names that rigs and pose estimators give their joints to canonical ones."""

import os
import re
from functools import lru_cache

from workers.motion.skeletons import CANONICAL_JOINTS, SIDES
from workers.names import word_characters

# A joint takes the first of its words that is still free, and joints choose in this order. So "shoulder" is
# the collar in a rig that also has an upper arm, and "foot" is the toe in one that also has an ankle.
_SIDE_WORDS = {
    "shoulder": "upperarm uparm armupper uarm humerus shldr shldrbend arm shoulder",
    "collar": "collar clavicle shoulder",
    "elbow": "elbow forearm lowerarm lowarm armlower farm larm radius forearmbend",
    "wrist": "wrist hand",
    "hand": "hand",
    "hand_tip": "handtip",
    "thumb": "thumb",
    "index": "index",
    "pinky": "pinky",
    "knee": "knee lowerleg lowleg leglower shin shank calf tibia leg",
    "hip": "upleg upperleg legupper hip thigh femur thighbend leg",
    "ankle": "ankle foot",
    "heel": "heel",
    "toe": "toe bigtoe toebase toes toe0 footindex ball foot",
    "small_toe": "smalltoe",
    "eye": "eye",
    "eye_inner": "eyeinner",
    "eye_outer": "eyeouter",
    "mouth": "mouth",
    "ear": "ear",
}
_TRUNK_WORDS = {
    "pelvis": "pelvis hips hip midhip chip hipcenter spinebase root",
    "spine": "spine abdomen ab spinemid spinenavel spine01 spine1 torso3 upperback",
    "chest": "chest spineshoulder spinechest thorax spine4 spine3 spine03 spine2 spine1 torso7 torso",
    "neck": "neck neck1 neck01 lowerneck shouldercenter",
    "head": "head",
    "head_top": "headtop headtopend",
    "nose": "nose",
}
_GAIT_SEGMENTS = {
    "*cl": "shoulder",
    "*hu": "elbow",
    "*ra": "wrist",
    "*hn": "hand",
    "hed": "head",
    "trx": "chest",
}
_GAIT_LEGS = {"*fe": "knee", "*ti": "ankle", "*fo": "toe", "pel": "pelvis"}
# Words that name joints only in a file that has all of the first set. Elsewhere they may be markers.
_DIALECTS: list[tuple[dict[str, str], dict[str, str]]] = [
    ({"l5": "", "l3": "spine", "t12": "", "t8": "chest"}, {}),  # Xsens
    (
        {"*sho": "shoulder", "*elb": "elbow", "*wri": "wrist", "*hip": "hip", "*ank": "ankle"},
        {"*han": "hand", "*kne": "knee", "t10": "spine"},
    ),
    # Plug-in Gait puts a segment's origin at its far end. C3D adds O to its name, and P for the near end.
    (_GAIT_LEGS, _GAIT_SEGMENTS | {"*fep": "hip"}),
    (
        {f"{word}o": part for word, part in _GAIT_LEGS.items()},
        {f"{word}o": part for word, part in _GAIT_SEGMENTS.items()} | {"*fep": "hip"},
    ),
]
_PELVIS_MARKERS = {"lasi", "lasis", "lias", "lfwt"}
_RIG_AFFIX = re.compile(r"^(.*[:|]|(mixamorig\d*|bip\d+)[\W_]?|(poselandmark|jointtype|def)[\W_])|_4x4$")
_RIGS = {
    "mixamorig": "Mixamo",
    "lhipjoint": "CMU",
    "l_up_arm": "mocopi",
    "lshldr": "Daz",
    "bip0": "3ds Max Biped",
    "leftupleg": "MotionBuilder",
}


@lru_cache(maxsize=64)
def plain_names(names: tuple[str, ...]) -> list[str]:
    """Lower-case letters and digits, without the prefix of a rig or a subject."""
    bare = [_RIG_AFFIX.sub("", name.lower()) for name in names]
    spaced = [word_characters(name, others=" ") for name in bare]
    shared = re.match("(?!(l|r|left|right) ).* ", os.path.commonprefix(spaced))  # noqa: RUF071
    return [name[shared.end() if shared else 0 :].replace(" ", "") for name in spaced]


@lru_cache(maxsize=64)
def canonical_names(names: tuple[str, ...]) -> dict[int, str]:
    """The canonical name of each joint that has one, by the joint's index."""
    free: dict[str, int] = {}
    for index, plain in enumerate(_translated(plain_names(names))):
        if plain not in free or names[index] in CANONICAL_JOINTS:
            free[plain] = index
    found = {}
    for joint, spellings in _SPELLINGS.items():
        if spelling := next((spelling for spelling in spellings if spelling in free), None):
            # Beside left_shoulder, LArm is a marker on the arm, but left_arm is the rig's own shoulder.
            own = joint.replace("_", "")
            is_exact = own in free and names[free[own]] == joint and joint.startswith(SIDES)
            found[free.pop(own if is_exact and not names[free[spelling]].startswith(SIDES) else spelling)] = (
                joint
            )
    return found


def _translated(plain: list[str]) -> list[str]:
    present = set(plain)
    for required, optional in _DIALECTS:
        if present >= _on_both_sides(required).keys() and not present & _PELVIS_MARKERS:
            words = _on_both_sides(required | optional)
            return [words.get(name) or name for name in plain]
    return plain


def _on_both_sides(words: dict[str, str]) -> dict[str, str]:
    return {
        word.replace("*", side[0]): side + part if "*" in word else part
        for word, part in words.items()
        for side in SIDES
    }


def rig_name(names: tuple[str, ...]) -> str:
    text = " ".join(names).lower()
    return next((rig for sign, rig in _RIGS.items() if sign in text), "")


def _sided(word: str, side: str) -> tuple[str, ...]:
    return side + word, side[0] + word, word + side, word + side[0]


_SPELLINGS = {joint: words.split() for joint, words in _TRUNK_WORDS.items()} | {
    f"{side}_{part}": [spelling for word in words.split() for spelling in _sided(word, side)]
    for part, words in _SIDE_WORDS.items()
    for side in SIDES
}
