"""What folders and file names say about clips."""

from collections.abc import Sequence
from itertools import takewhile, zip_longest

from apps.datasets.labelling import LABEL
from workers.motion.aist import aist_fields

SPLITS = {"train", "training", "val", "valid", "validation", "test", "testing"}
NOT_CLASSES = SPLITS | {"keypoints2d", "keypoints3d"}


def tags_from_paths(paths: Sequence[str], clips: Sequence[str] = ()) -> list[dict[str, str]]:
    """The label is the first folder in which the clips differ, then an AIST++ name, then their one folder.

    `clips` are the paths that look like clips, so that a folder of photographs is not taken for a class.
    """
    levels = [set(names) - {None} for names in zip_longest(*map(class_folders, clips or paths))]
    shared = len(list(takewhile(lambda names: len(names) == 1, levels)))
    tagged = []
    for path in paths:
        folders = class_folders(path)
        tags = {LABEL: folders[-1]} if 0 < len(folders) == shared == len(levels) else {}
        tags |= aist_fields(path)
        tags |= dict(zip([LABEL, "subfolder"], folders[shared:], strict=False))
        if splits := [name for name in path.lower().split("/")[:-1] if name in SPLITS]:
            tags["split"] = splits[-1]
        tagged.append(tags)
    return tagged


def class_folders(path: str) -> list[str]:
    return [name for name in path.split("/")[:-1] if name.lower() not in NOT_CLASSES]
