"""Following every body through a stretch of video, without yet asking who is who.

A body is looked for where it was heading, and keeps its pace while another hides it. New ones are searched
for now and then, and followed back through the last pictures as well as onwards. What one such thread saw is
a trail. A trail may still slide from one person to another, which `identities` sorts out afterwards.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, cycle

import numpy as np

from workers.motion.video.appearance import PATCHES, colours, unlike
from workers.motion.video.cuts import CELLS, change_between, grey, is_sudden, thumbnail
from workers.motion.video.networks import LANDMARKS, Networks, Pose, Region
from workers.motion.video.pictures import Picture
from workers.motion.video.sightings import Sightings
from workers.motion.video.trails import (
    GHOSTLY,
    OWN_COLOURS,
    SAME_BODY,
    STRANGE_COLOURS,
    TRUSTED,
    Trail,
    apart,
    beside,
    growth,
    is_about,
    is_near,
    is_same_body,
)
from workers.types import FloatArray, Pixels

KEPT_PICTURES = 40
SEARCH_SECONDS, CALM_SEARCH_SECONDS = 0.8, 1.6
"""Between searches, among several people and for one alone."""
GUESS_SECONDS = 0.4
"""Between looks beside each of several people."""
MISSED_SECONDS, MISSED_SEARCH_SECONDS = 3.0, 0.2
"""For how long, and how often, somebody who was lost is looked for where they were."""
EXPECTED_SECONDS = 8.0
MOST_BODIES = 12
SMALLEST_BODY = 0.2
"""A region's side, as a share of the picture's shorter one."""
SMALLEST_BESIDE_LARGEST = 0.3
FINE_TILES_A_SEARCH = 2
PERHAPS_PRESENT, PRESENT, SURELY_PRESENT = 0.3, 0.5, 0.9
PATIENCE_SECONDS, HIDDEN_SECONDS = 0.2, 0.6
"""How long a trail goes on unseen, alone and behind another."""


@dataclass(frozen=True)
class Frame:
    number: int
    picture: Picture
    poses: list[Pose] = field(default_factory=list)


class Follower:
    def __init__(self, networks: Networks) -> None:
        self.networks = networks
        self.recent: deque[Frame] = deque(maxlen=KEPT_PICTURES)
        self.trails: list[Trail] = []
        self.missed: list[Trail] = []
        self.numbers, self.fine_tiles, self.reaches = count(), count(), cycle((0.2, 0.12))
        self.searched, self.searched_for_missed, self.guessed = (0.0, 0), -math.inf, -math.inf
        self.most, self.complete = 0, 0.0
        """How many people to expect, and when they were last all seen."""
        self.rows: list[tuple[int, int, Pose]] = []

    def follow(self, pictures: Iterable[Picture], start: float) -> Sightings:
        """Pictures before `start` only show how much the video usually changes."""
        times: list[float] = []
        changes: list[FloatArray] = []
        greys: list[Pixels] = []
        before, shape = None, (1, 1)
        for picture in pictures:
            small, shape = thumbnail(picture.pixels), picture.pixels.shape[:2]
            changes.append(change_between(small if before is None else before, small))
            before = small
            if picture.time >= start:
                self.see(Frame(len(times), picture), may_be_cut=is_sudden(changes))
                times.append(picture.time)
                greys.append(grey(small))
        self.search_last_frame()
        return self.sightings(times, changes[len(changes) - len(times) :], greys, *shape)

    def see(self, frame: Frame, may_be_cut: bool) -> None:
        time = frame.picture.time
        if may_be_cut:
            self.search_last_frame()
            self.recent.clear()
            self.trails = [trail.after_cut(next(self.numbers), time) for trail in self.trails]
        self.recent.append(frame)
        self.carry_on(frame)
        self.missed = [trail for trail in self.missed if time - trail.seen < MISSED_SECONDS]
        is_new_view, is_calm = len(self.recent) == 1, len(self.trails) == 1
        if (
            is_new_view
            or time - self.searched[0] >= (CALM_SEARCH_SECONDS if is_calm else SEARCH_SECONDS)
            or frame.number - self.searched[1] >= KEPT_PICTURES
        ):
            self.searched = time, frame.number
            self.search(frame, self.tiles(frame.picture.pixels, is_new_view))
        if self.missed and time - self.searched_for_missed >= MISSED_SEARCH_SECONDS:
            self.searched_for_missed = time
            self.search_for_missed(frame)
        trusted = sum(trail.trust >= TRUSTED for trail in self.trails)
        if trusted >= self.most or time - self.complete > EXPECTED_SECONDS:
            self.most, self.complete = trusted, time
        pause = (
            MISSED_SEARCH_SECONDS
            if trusted < self.most
            else CALM_SEARCH_SECONDS
            if is_calm
            else GUESS_SECONDS
        )
        if is_new_view or time - self.guessed >= pause:
            self.guessed = time
            self.look_beside_everybody(frame)

    def search_last_frame(self) -> None:
        """Whoever has come in since the last search could not be followed back from any later one."""
        if self.recent and (frame := self.recent[-1]).number > self.searched[1]:
            self.search(frame, self.tiles(frame.picture.pixels, every=False))
            self.look_beside_everybody(frame)

    def carry_on(self, frame: Frame) -> None:
        time = frame.picture.time
        for trail in self.trails:
            trail.coast()
        for trail in sorted(self.trails, key=lambda trail: trail.turn):
            near = [other.pose for other in self.trails if other is not trail and other.hides(trail)]
            before = replace(trail)
            is_another = self.look_for(trail, frame, near)
            is_known = trail.trust >= TRUSTED and before.seen - trail.began >= MISSED_SEARCH_SECONDS
            if trail.seen == time and near:
                self.follow_back(trail, until=before.seen)
            elif trail.seen == time and trail.strangeness > 1.25 * OWN_COLOURS and not self.missed:
                self.missed.append(before)  # it may have slid onto somebody who was not yet known
            if near and is_known:
                goes_on = time - trail.seen <= HIDDEN_SECONDS
            else:
                goes_on = is_another and time - trail.seen <= PATIENCE_SECONDS and trail.trust >= GHOSTLY
            if not goes_on:
                self.trails.remove(trail)
                if is_known:
                    self.missed.append(trail)

    def follow_back(self, trail: Trail, until: float) -> Trail:
        backwards = replace(trail, step=-trail.step)
        for earlier in list(self.recent)[-2::-1]:
            time = earlier.picture.time
            if time <= until or backwards.seen - time > PATIENCE_SECONDS or backwards.trust < GHOSTLY:
                break
            backwards.coast()
            near = [pose for pose in earlier.poses if is_near(pose, backwards.region)]
            if not self.look_for(backwards, earlier, near):
                break
        return backwards

    def look_for(self, trail: Trail, frame: Frame, near: list[Pose]) -> bool:
        """Keeps what it finds, unless that is nobody or a neighbour. False if it is a body already taken."""
        pose = self.look(frame, trail.region, trail.pose, near)
        is_another = self.is_another(pose, frame)
        if is_another and pose.presence >= PRESENT and not trail.is_astray(pose, near):
            self.keep(trail, pose, frame, is_alone=not near)
        else:
            trail.strangeness = STRANGE_COLOURS
        return is_another

    def look(self, frame: Frame, region: Region, own: Pose | None, others: list[Pose]) -> Pose:
        pose = self.networks.find_pose(frame.picture.pixels, region, own, others)
        return replace(pose, colours=colours(frame.picture.pixels, pose.image))

    def tiles(self, pixels: Pixels, every: bool) -> list[Region]:
        """The detector sees only people who fill much of a square. The smallest squares take turns."""
        height, width, _ = pixels.shape
        short, long = sorted((height, width))
        fine = list(_squares(width, height, 0.55 * short))
        if not every:
            turns = 1 if len(self.trails) == 1 else FINE_TILES_A_SEARCH
            fine = [fine[next(self.fine_tiles) % len(fine)] for _ in range(turns)]
        whole = list(_squares(width, height, long))
        return [*whole, *(_squares(width, height, short) if long > 1.2 * short else ()), *fine]

    def search(self, frame: Frame, tiles: Iterable[Region]) -> None:
        found = [each for tile in tiles for each in self.networks.find_people(frame.picture.pixels, tile)]
        for _, region in sorted(found, key=lambda each: -each[0]):
            if not any(is_about(region, pose) for pose in frame.poses):
                self.begin(frame, region)

    def search_for_missed(self, frame: Frame) -> None:
        """Where they were, and on each side of whoever may hide them."""
        for trail in self.missed[-3:]:
            last = trail.pose.region
            self.search(frame, [Region(last.centre, np.array([0, -0.6 * last.side]))])
            places = [beside(last, 0.15 * (frame.number % 3 - 1))]
            if self.trails:
                hider = min((each.pose for each in self.trails), key=partial(apart, trail.pose))
                places += [beside(hider.region, side) for side in (-0.12, 0.12)]
            for place in places:
                if trail in self.missed:
                    own = trail.pose.moved(place.centre - last.centre)
                    self.begin(frame, beside(own.region, 0), own)

    def look_beside_everybody(self, frame: Frame) -> None:
        """The detector knows only faces well, so it misses somebody who is half hidden or has turned away."""
        reach = next(self.reaches)
        for region in [trail.pose.region for trail in self.trails]:
            self.begin(frame, beside(region, -reach))
            self.begin(frame, beside(region, reach))

    def begin(self, frame: Frame, given: Region, own: Pose | None = None) -> None:
        if len(self.trails) >= MOST_BODIES or not self.is_large_enough(given, frame):
            return
        region = given
        for least in (
            PERHAPS_PRESENT,
            SURELY_PRESENT,
        ):  # the second look is from where the first found the body
            near = [
                each for each in frame.poses if is_near(each, region) and each.region.side > region.side / 2
            ]
            pose = self.look(frame, region, own, near)
            region = pose.region
            # What is left of a painted neighbour passes for a body that is small, or on its side.
            is_remnant = near and (growth(region, given) > 1.5 or -region.up[1] < 0.35 * region.side)
            if pose.presence < least or is_remnant or not self.is_another(pose, frame):
                return
        time = frame.picture.time
        trail = Trail(next(self.numbers), pose, region, time, time)
        self.keep(trail, pose, frame, is_alone=True)
        self.trails = [  # one that was hidden, and has come out elsewhere, is this one
            each
            for each in self.trails
            if each.seen == time
            or unlike(each.pose.colours, pose.colours) > OWN_COLOURS
            or not is_near(each.pose, region)
        ]
        self.trails.append(trail)
        backwards = self.follow_back(trail, until=-math.inf)
        trail.began, trail.step = backwards.seen, -backwards.step
        self.missed = [each for each in self.missed if apart(each.pose, backwards.pose) > 4 * SAME_BODY]

    def is_large_enough(self, region: Region, frame: Frame) -> bool:
        largest = max((pose.region.side for pose in frame.poses), default=0)
        short = min(frame.picture.pixels.shape[:2])
        return region.side >= max(SMALLEST_BODY * short, SMALLEST_BESIDE_LARGEST * min(largest, 1.5 * short))

    def is_another(self, pose: Pose, frame: Frame) -> bool:
        return pose.region.side >= SMALLEST_BODY / 2 * min(frame.picture.pixels.shape[:2]) and not any(
            is_same_body(pose, other) for other in frame.poses
        )

    def keep(self, trail: Trail, pose: Pose, frame: Frame, is_alone: bool) -> None:
        trail.advance(pose, frame.picture.time, is_alone)
        frame.poses.append(pose)
        self.rows.append((frame.number, trail.number, pose))

    def sightings(
        self, times: list[float], changes: list[FloatArray], greys: list[Pixels], height: int, width: int
    ) -> Sightings:
        rows = sorted(self.rows, key=lambda row: (row[1], row[0]))
        poses = [pose for *_, pose in rows]
        return Sightings(
            times=np.array(times),
            changes=np.array(changes).reshape(-1, 2),
            greys=np.array(greys, np.uint8).reshape(-1, CELLS, CELLS),
            aspects=np.full(len(times), width / height),
            frames=np.array([frame for frame, *_ in rows], int),
            trails=np.array([trail for _, trail, *_ in rows], int),
            image=np.array([pose.image / height for pose in poses], np.float32).reshape(-1, LANDMARKS, 2),
            world=np.array([pose.world for pose in poses], np.float32).reshape(-1, LANDMARKS, 3),
            visibility=np.array([pose.visibility for pose in poses], np.float32).reshape(-1, LANDMARKS),
            presence=np.array([pose.presence for pose in poses], np.float32),
            sizes=np.array([pose.region.side / height for pose in poses], np.float32),
            colours=np.array([pose.colours for pose in poses], np.float32).reshape(-1, len(PATCHES), 3),
        )


def _squares(width: int, height: int, side: float) -> Iterator[Region]:
    """Upright squares that cover a picture, and overlap by a third or more."""

    def centres(length: int) -> FloatArray:
        steps = math.ceil(max(0, length - side) / (side * 2 / 3))
        return np.linspace(side / 2, length - side / 2, steps + 1) if steps else np.array([length / 2])

    return (
        Region(np.array([x, y]), np.array([0, -side / 2])) for y in centres(height) for x in centres(width)
    )
