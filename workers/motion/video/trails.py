"""One body as it is followed from frame to frame, and how two bodies lie to each other."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from workers.motion.video.appearance import EARS, axis, unlike
from workers.motion.video.networks import Pose, Region
from workers.types import FloatArray

GHOSTLY, TRUSTED = 0.6, 0.75
TWITCH_METRES = 0.2
SAME_BODY = 0.055
"""How near two trunks must lie, as a share of a region's side."""
OWN_COLOURS, STRANGE_COLOURS = 0.08, 0.16
"""How unlike its usual colours a body in full view looks at most, and a hidden one at least."""
MOST_GROWTH = 1.35
"""In one frame. A look at a hidden body often finds a small one in an arm or a leg."""


@dataclass(eq=False)
class Trail:
    number: int
    pose: Pose
    """The last, moved on to the present frame, and in the colours that it usually wears."""
    region: Region
    began: float
    seen: float
    step: FloatArray = field(default_factory=lambda: np.zeros(2))
    """How far it has lately moved in a frame."""
    trust: float = 0.8
    """How present and how steady it has lately been, from 0 to 1. What is no body twitches and fades."""
    strangeness: float = 0.0
    """How unlike its usual colours it last looked, which tells that it is behind another."""

    @property
    def turn(self) -> float:
        """Those in front are looked for first, and keep a body at which two trails arrive."""
        return self.strangeness + 0.3 * max(0, TRUSTED + 0.1 - self.trust)

    def hides(self, other: "Trail") -> bool:
        """A ghost must not be painted out of the body that it haunts."""
        return self.trust >= min(other.trust, TRUSTED) and is_near(self.pose, other.region)

    def after_cut(self, number: int, time: float) -> "Trail":
        """Whoever stands here now may be somebody else."""
        return Trail(
            number, replace(self.pose, colours=self.pose.colours * np.nan), self.region, time, self.seen
        )

    def coast(self) -> None:
        """On to the next frame, where it will be if it keeps its pace."""
        self.pose = self.pose.moved(self.step)
        self.region = Region(self.pose.region.centre, self.region.up)

    def is_astray(self, pose: Pose, near: list[Pose]) -> bool:
        """Whether a look among neighbours has found one of them, or a muddle."""
        if not near:
            return False
        likest = min([STRANGE_COLOURS, *(unlike(pose.colours, other.colours) for other in near)])
        is_strange = unlike(pose.colours, self.pose.colours) > max(OWN_COLOURS, likest)
        return is_strange or growth(pose.region, self.region) > MOST_GROWTH

    def advance(self, pose: Pose, time: float, is_alone: bool) -> None:
        """The region turns and grows by halves, or its jitter would come back as the landmarks'."""
        twitch = np.linalg.norm(axis(pose.world - self.pose.world), axis=1).mean() / TWITCH_METRES
        self.trust += 0.15 * (pose.presence**2 / (1 + twitch**2) - self.trust)
        self.strangeness = unlike(pose.colours, self.pose.colours)
        sure = 1 if is_alone else 1 / (1 + (self.strangeness / OWN_COLOURS) ** 4)
        self.step = self.step + 0.3 * sure * (pose.region.centre - self.pose.region.centre)
        self.region = Region(
            pose.region.centre, self.region.up + sure / 2 * (pose.region.up - self.region.up)
        )
        change = np.where(np.isnan(pose.colours), 0, pose.colours - self.pose.colours)
        usual = self.pose.colours + (0.1 if is_alone else 0.02) * change
        self.pose, self.seen = replace(pose, colours=np.where(np.isnan(usual), pose.colours, usual)), time


def apart(pose: Pose, other: Pose) -> float:
    """How far apart two heads, shoulders and hips lie, as a share of the smaller body's region."""
    distances = np.linalg.norm(axis(pose.image - other.image)[:3], axis=1)
    return float(distances.mean() / min(pose.region.side, other.region.side))


def growth(region: Region, other: Region) -> float:
    return max(region.side, other.side) / min(region.side, other.side)


def is_near(pose: Pose, region: Region) -> bool:
    return math.dist(pose.region.centre, region.centre) < 0.4 * region.side + 0.1 * pose.region.side


def is_same_body(pose: Pose, other: Pose) -> bool:
    """A face is also taken for a whole person, who is very near or very small."""
    larger = max(pose.region.side, other.region.side)
    shares_head = math.dist(*(each.image[EARS].mean(axis=0) for each in (pose, other))) < SAME_BODY * larger
    return apart(pose, other) <= SAME_BODY or (shares_head and growth(pose.region, other.region) > 1.6)


def is_about(region: Region, pose: Pose) -> bool:
    """Whether the detector has only found a body that is being followed."""
    ends = np.array([region.centre - pose.region.centre] * 2)
    ends[1] += (region.up - pose.region.up) / 2
    return bool(np.linalg.norm(ends, axis=1).mean() < SAME_BODY * pose.region.side)


def beside(region: Region, sides: float) -> Region:
    """An upright square of the same size."""
    return Region(region.centre + np.array([sides * region.side, 0]), np.array([0, -region.side / 2]))
