"""OpenPose writes a file for each frame; their names say which belong together."""

import re
from collections import defaultdict
from collections.abc import Iterable

FRAME_FILE = re.compile(r"(?<!\d)(\d{1,12})(?:_rendered)?_keypoints\.json$", re.IGNORECASE)


def group_frames(paths: Iterable[str]) -> dict[str, list[str]]:
    """The frame files among `paths`, by clip and in order: `a/b_0001_keypoints.json` is in the clip `a/b`."""
    groups = defaultdict(list)
    for path in paths:
        if match := FRAME_FILE.search(path):
            groups[path[: match.start()].rstrip("/_-") or "frames"].append(path)
    return {clip: sorted(members, key=frame_number) for clip, members in sorted(groups.items())}


def frame_number(path: str) -> int:
    match = FRAME_FILE.search(path)
    return int(match[1]) if match else 0
