"""Poses in JSON, wherever in the document they are.

Every pose is found, with the path to it. Poses whose paths differ only in their indices form a series, and
the series that looks most like a body is read. One of its indices counts frames; any before that tell
clips apart, and any after it people.
"""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from workers import limits
from workers.errors import InputError
from workers.motion.capture import Capture
from workers.motion.corrections import Corrections
from workers.motion.naming import canonical_names
from workers.motion.readers.cells import moment, past_midnight
from workers.motion.readers.json_points import capture_from_poses, is_number, is_point, pose_size
from workers.motion.readers.vocabulary import UNITS, role
from workers.tables import read_text
from workers.types import FloatArray, Progress

INDEX = "*"
MOST_PEOPLE_OR_VIEWS = 10
POSE_WORDS = re.compile(
    r"pose|landmark|keypoint|joint|skeleton|bod(y|ies)|position|frames|data", re.IGNORECASE
)
BETTER_WORDS = re.compile(r"world|3d", re.IGNORECASE)
WORSE_WORDS = re.compile(
    r"face|hand|veloc|accel|rotat|orient|angle|box|score|connect|edge|bone", re.IGNORECASE
)
DOCUMENT_START = re.compile(r"\S")
FRAME_KEY = re.compile(r"((frame|image|img)[ _-]?)?[0-9]{1,12}|[^#]*[0-9]\.(jpe?g|png)", re.IGNORECASE)

Facts = dict[str, Any]
"""What the dictionaries around a pose say, by role: its frame, time, rate, label and so on."""


@dataclass(frozen=True)
class Found:
    pose: Any
    indices: tuple[int, ...]
    lengths: tuple[int, ...]
    """Of the list that each index is in, or 0 for a dictionary."""
    facts: Facts

    def within(self, item: Any, index: int, length: int) -> "Found":
        return Found(item, (*self.indices, index), (*self.lengths, length), self.facts)


@dataclass
class Series:
    poses: list[Found] = field(default_factory=list)
    points: int = 0


def read(path: Path, corrections: Corrections, progress: Progress) -> list[Capture]:
    return captures_from_json(parse_json(read_text(path)))


def parse_json(text: str) -> Any:
    """One document, or a list of several that follow each other, as JSON Lines do under any suffix.

    With the standard library, since it takes the NaN that Python scripts write.
    """
    decoder, documents, end = json.JSONDecoder(), [], 0
    try:
        while start := DOCUMENT_START.search(text, end):
            document, end = decoder.raw_decode(text, start.start())
            documents.append(document)
        return documents[0] if len(documents) == 1 else documents
    except json.JSONDecodeError as error:
        is_cut = error.pos > 0 and not re.search(r"[]}]", error.doc[error.pos :])
        cause = "is cut short" if is_cut else f"is not valid ({error.msg})"
        place = f"line {error.lineno:,}, column {error.colno:,}"
        raise InputError(f"The JSON {cause} at {place}; copy or export it again.") from error
    except (RecursionError, ValueError) as error:
        raise InputError("The JSON is nested too deeply or is not text; export it again.") from error


def captures_from_json(document: Any, frame_level: int | None = None) -> list[Capture]:
    found: dict[tuple[str, ...], Series] = defaultdict(Series)
    _search(Found(document, (), (), {}), (), found)
    if not found:
        raise InputError(
            "The JSON holds no poses; give a list of frames, each a list of points with numbers x and y."
        )
    best = max(found, key=lambda path: _merit(path, found[path]))
    captures = [
        capture
        for path, series in found.items()
        if (name := _clip_name(path, best)) is not None
        for capture in _clips(series.poses, name, frame_level)
    ]
    limits.check_limit(len(captures), limits.CLIPS_IN_FILE, "clips")
    return captures if len(captures) > 1 else [replace(captures[0], part="")]


def _search(at: Found, path: tuple[str, ...], found: dict[tuple[str, ...], Series]) -> None:
    node = at.pose
    if not node or not isinstance(node, list | dict):
        return
    limits.check_limit(len(path), limits.NESTING, "levels of nesting or more")
    if isinstance(node, dict):
        at = replace(at, facts=at.facts | _facts(node))
        node = _frames_of_paths(node) or node
    if size := pose_size(node):
        found[path].poses.append(at)
        found[path].points += size
    elif isinstance(node, list) and not is_number(node[0]):
        for index, item in enumerate(node):
            _search(at.within(item, index, len(node)), (*path, INDEX), found)
    elif isinstance(node, dict):
        for key, item in node.items():
            if FRAME_KEY.fullmatch(key):
                _search(at.within(item, int(moment(key, may_be_name=True)), 0), (*path, INDEX), found)
            elif isinstance(item, list | dict):
                _search(replace(at, pose=item), (*path, key), found)


def _facts(node: dict[str, Any], depth: int = 2) -> Facts:
    """Including those in small dictionaries beside the poses, such as `metadata`."""
    facts: Facts = {}
    for key, value in node.items():
        kind = role(key)
        if isinstance(value, dict):
            if depth and len(value) < 50 and (kind or re.search(r"meta|info|header|size|settings", key)):
                facts = _facts(value, depth - 1) | facts
        elif kind == "group" and isinstance(value, str | int):
            facts["fields"] = facts.get("fields", {}) | {key.lower(): str(value)}
        elif kind and isinstance(value, list):
            if value and not isinstance(value[0], list | dict):
                facts[kind] = value
        elif kind and not isinstance(facts.get(kind), list):  # a score for each joint beats one for all
            facts[kind] = value
    return facts


def _frames_of_paths(node: dict[str, Any]) -> list[dict[str, Any]]:
    """Frames from a dictionary that gives each named joint's whole path; none from any other."""
    paths = {key: path for key, path in node.items() if isinstance(path, list) and path and is_point(path[0])}
    if len(paths) < 3 or len(canonical_names(tuple(paths))) < 3:
        return []
    return [dict(zip(paths, points, strict=True)) for points in zip(*paths.values(), strict=False)]


def _merit(path: tuple[str, ...], series: Series) -> tuple[bool, bool, bool, int]:
    words, last = " ".join(path), next((key for key in path[::-1] if key != INDEX), "")
    is_body = not WORSE_WORDS.search(last)
    return len(series.poses) > 1, is_body, is_body and bool(BETTER_WORDS.search(words)), series.points


def _clip_name(path: tuple[str, ...], best: tuple[str, ...]) -> str | None:
    """A series is a clip beside the best if the two differ only in keys that are names, above any index."""
    top = best.index(INDEX) if INDEX in best else 0
    if len(path) != len(best) or path[top:] != best[top:]:
        return None
    differing = [(ours, theirs) for ours, theirs in zip(path, best, strict=True) if ours != theirs]
    if any(POSE_WORDS.search(theirs) and not re.search(r"\d$", theirs) for _, theirs in differing):
        return None
    return "/".join(key for key in path[:top] if not POSE_WORDS.fullmatch(key))


def _frame_level(poses: list[Found]) -> int:
    counts = [len(set(level)) for level in zip(*(found.indices for found in poses), strict=True)]
    if max(counts, default=1) == 1:
        raise InputError("The JSON holds a single pose; upload the whole folder of frames, or a ZIP of it.")
    long_levels = [level for level, count in enumerate(counts) if count > MOST_PEOPLE_OR_VIEWS]
    return long_levels[-1] if long_levels else counts.index(max(counts))


def _clips(poses: list[Found], name: str, level: int | None) -> list[Capture]:
    level = _frame_level(poses) if level is None else level
    clips = defaultdict(list)
    titles = [
        str(title) if isinstance(title := found.facts.get("clip"), str | int) else "" for found in poses
    ]
    if len(set(titles)) > len({found.indices[: level + 1] for found in poses}) / 2:  # they name frames
        titles = [""] * len(poses)
    for found, title in zip(poses, titles, strict=True):
        numbers = [
            str(index + bool(length))
            for index, length in zip(found.indices[:level], found.lengths, strict=False)
        ]
        clips["/".join(filter(None, [name, *numbers, title]))].append(found)
    return [replace(_capture(members, level), part=part) for part, members in clips.items()]


def _capture(poses: list[Found], level: int) -> Capture:
    capture = capture_from_poses([found.pose for found in poses])
    facts = poses[0].facts
    indices = np.array([found.indices[level] for found in poses], float)
    frames, times = _clock(poses, "frame", level), _clock(poses, "time", level)
    total = _positive(facts.get("total_frames"))
    if frames is None and times is None and capture.frame_numbers is None and capture.times is None:
        frames, total = indices, poses[0].lengths[level]
    names = facts.get("names")
    if isinstance(names, list) and len(names) == capture.points.shape[1] and isinstance(names[0], str):
        capture = replace(capture, names=tuple(map(str, names)))
    if capture.confidence is None:
        capture = replace(capture, confidence=_scores(poses, capture.points.shape[1]))
    size = facts.get("resolution")
    width, height = (
        size if isinstance(size, list) and len(size) == 2 else (facts.get("width"), facts.get("height"))
    )
    label = facts.get("label")
    return replace(
        capture,
        fps=_positive(facts.get("fps")) or None,
        frame_numbers=capture.frame_numbers if frames is None else frames,
        times=capture.times if times is None else times,
        total_frames=int(total),
        person_ids=_clock(poses, "person", level),
        aspect=_positive(width) / _positive(height) if _positive(width) and _positive(height) else None,
        units=facts["units"] if facts.get("units") in UNITS else "",
        fields=facts.get("fields", {}) | ({"label": str(label)} if isinstance(label, str | int) else {}),
    )


def _scores(poses: list[Found], joints: int) -> FloatArray | None:
    """Confidences that stand in a list of their own beside each pose, as MMPose has them."""
    scores: list[Any] = [found.facts.get("confidence") for found in poses]
    if all(isinstance(each, list) and len(each) == joints for each in scores):
        return np.array([list(map(_positive, each)) for each in scores])
    return None


def _clock(poses: list[Found], kind: str, level: int) -> FloatArray | None:
    """Each pose's frame, time or person, if every pose has one and they are not all the same."""
    values, times_of_day = [], False
    for found in poses:
        value: Any = found.facts.get(kind)
        if isinstance(value, list) and len(value) == found.lengths[level]:
            value = value[found.indices[level]]
        if isinstance(value, str):
            value, times_of_day = moment(value, may_be_name=True), ":" in value
        if not is_number(value) or not abs(value) < 1e19:
            return None
        values.append(value)
    if len(set(values)) < 2:
        return None
    return past_midnight(np.array(values, float)) if times_of_day else np.array(values, float)


def _positive(value: Any) -> float:
    value = moment(value) if isinstance(value, str) else value
    return float(value) if is_number(value) and 0 < value < 1e12 else 0
