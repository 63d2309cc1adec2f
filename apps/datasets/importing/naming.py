"""What folders and file names say about clips."""

from collections.abc import Sequence
from itertools import takewhile

from apps.datasets.labelling import LABEL
from workers.motion.aist import aist_fields

SPLITS = {"train", "training", "val", "valid", "validation", "test", "testing"}
NOT_CLASSES = SPLITS | {"keypoints2d", "keypoints3d"}


def tags_from_paths(paths: Sequence[str]) -> list[dict[str, str]]:
    """The label is the first folder in which the paths differ, then an AIST++ name, then their one folder."""
    folders = [[name for name in path.split("/")[:-1] if name.lower() not in NOT_CLASSES] for path in paths]
    shared = [
        names[0] for names in takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    ]
    one_folder = all(len(own) == len(shared) for own in folders)
    tagged = []
    for path, own in zip(paths, folders, strict=True):
        tags = {LABEL: shared[-1]} if one_folder and shared else {}
        tags |= aist_fields(path)
        tags |= dict(zip([LABEL, "subfolder"], own[len(shared) :], strict=False))
        if splits := [name for name in path.lower().split("/")[:-1] if name in SPLITS]:
            tags["split"] = splits[-1]
        tagged.append(tags)
    return tagged
