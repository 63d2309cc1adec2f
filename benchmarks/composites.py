"""Synthetic videos with known truth: real dancers, cut out, who cross before a moving camera."""

from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from PIL import Image, ImageOps
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from benchmarks.side_by_side import SAMPLES
from tests.support.video import write_video
from workers.motion.video.appearance import HIPS, axis
from workers.motion.video.kernels import resample
from workers.motion.video.networks import SEGMENTATION, Networks, Region
from workers.motion.video.pictures import pictures
from workers.motion.video.weights import LANDMARKER, read_weights
from workers.types import FloatArray, IntArray

WIDTH, HEIGHT, FPS, FRAMES, SIDE = 640, 360, 25, 250, 256


@dataclass(frozen=True)
class Source:
    video: str
    start: int
    stop: int
    hips: tuple[float, float]
    """Where the dancer is in the first frame, as shares of the picture. `size` is a share of its height."""
    size: float
    dye: tuple[int, int, int] = (0, 0, 0)
    """Added to dark clothes above the hips, so that the one soloist can play two people."""
    is_mirrored: bool = False
    """Shown turned over and further off, in a mirror, while the cast's first dancer roams out of view."""


CASTS = {
    "design": [
        Source("solo", 100, 350, (0.5, 0.58), 0.95),
        Source("duet", 0, 120, (0.3, 0.58), 0.78),
        Source("social_floor", 160, 250, (0.55, 0.5), 1.1),
        Source("solo", 450, 700, (0.5, 0.58), 0.95, (150, 120, 0)),
        Source("acrobat_and_spotter", 0, 40, (0.38, 0.38), 0.6),
    ],
    "scoring": [
        Source("solo", 850, 1100, (0.5, 0.58), 0.95),
        Source("social_floor", 40, 180, (0.75, 0.5), 0.9),
        Source("duet", 0, 120, (0.47, 0.58), 0.72),
        Source("solo", 1200, 1450, (0.5, 0.58), 0.95, (0, 130, 60)),
        Source("acrobat_and_spotter", 0, 100, (0.72, 0.68), 0.75),
    ],
}
"""No frame of a dancer is in both. The tracker was adjusted on the first, and on the uncut source videos."""


@dataclass(frozen=True)
class Truth:
    axes: FloatArray
    """Shape (frames, dancers, 5, 2), in pixels."""
    heights: FloatArray
    shown: FloatArray
    """The share of each dancer that is neither hidden nor out of the picture."""
    cuts: tuple[int, ...]


@cache
def cut_out(source: Source) -> tuple[list[Image.Image], FloatArray]:
    """A square about the dancer for each frame, by the network's own outline, and the body's axis in it."""
    networks, outliner = Networks(), Interpreter(model_content=read_weights(LANDMARKER))
    outliner.allocate_tensors()
    footage = islice(pictures(SAMPLES / "video" / f"{source.video}.mp4"), source.start, source.stop)
    frames = [picture.pixels for picture in footage]
    height, width, _ = frames[0].shape
    region, poses = (
        Region(np.multiply(source.hips, (width, height)), np.array([0, -source.size * height / 2])),
        [],
    )
    for pixels in frames:
        pose = networks.find_pose(pixels, region)
        region = pose.region if pose.presence > 0.5 else region
        poses.append(pose)
    centres = gaussian_filter1d([pose.image[HIPS].mean(axis=0) for pose in poses], 5, axis=0)
    up = np.array([0, -np.median([pose.region.side for pose in poses]) / 2])
    sprites, axes, view = [], [], np.zeros((SIDE, SIDE, 3), np.float32)
    for pixels, pose, centre in zip(frames, poses, centres, strict=True):
        square = Region(centre.astype(float), up)
        resample(pixels, square.in_picture(np.zeros(2)), square.axes / SIDE, 0.0, view)
        outliner.set_tensor(outliner.get_input_details()[0]["index"], view[None])
        outliner.invoke()
        outline = expit(3 * outliner.get_tensor(outliner.get_output_details()[SEGMENTATION]["index"])[0])
        is_dyed = (view.max(axis=2, keepdims=True) < 0.2) & (np.arange(SIDE) < SIDE / 2)[:, None, None]
        sprites.append(
            Image.fromarray(np.uint8(np.dstack([255 * view + is_dyed * source.dye, 255 * outline])))
        )
        axes.append(square.shares(axis(pose.image)))
    return sprites, np.array(axes)


def compose(path: Path, cast: list[Source], seed: int) -> Truth:
    """Ten seconds in three shots. Each dancer swings across the floor at a depth and a pace of their own."""
    rng, count = np.random.default_rng(seed), len(cast)
    garage = Image.fromarray(next(pictures(SAMPLES / "video" / "squat.mp4")).pixels[:, 900:])
    wall = Image.fromarray(next(pictures(SAMPLES / "video" / "duet.mp4")).pixels[:, 400:])
    cuts = (int(rng.integers(70, 100)), int(rng.integers(160, 190)))
    axes, heights, shown = (
        np.zeros((FRAMES, count, 5, 2)),
        np.zeros((FRAMES, count)),
        np.zeros((FRAMES, count)),
    )
    frames: list[IntArray] = []
    for frame in range(FRAMES):
        if frame in (0, *cuts):
            backdrop = (wall if frame == cuts[0] else garage).resize((2 * WIDTH, 2 * HEIGHT))
            depths, periods = rng.permutation(count) / count, rng.uniform(6, 10, count)
            depths[[each.is_mirrored for each in cast]] = 1.2
            phases = 2 * np.pi * (rng.permutation(count) + rng.uniform(0, 0.5, count)) / count
        time = frame / FPS
        pan, zoom = 40 * np.sin(time * 1.3 + seed), 1 + 0.1 * np.sin(time * 0.9 + seed)
        box = np.tile([WIDTH + pan, HEIGHT], 2) + np.array([-WIDTH, -HEIGHT, WIDTH, HEIGHT]) / 2 / zoom
        picture, owners = backdrop.resize((WIDTH, HEIGHT), box=tuple(box)), Image.new("L", (WIDTH, HEIGHT))
        areas = np.zeros(count)
        for dancer in np.argsort(-depths):
            sprites, own_axes = cut_out(cast[dancer])
            moment = abs((frame + len(sprites) - 1) % (2 * len(sprites) - 2) - len(sprites) + 1)  # to and fro
            side = round(zoom * (300 - 70 * depths[dancer]))
            across = (70 + 35 * count) * np.sin(2 * np.pi * time / periods[dancer] + phases[dancer]) - pan
            sprite, own_axis = sprites[moment].resize((side, side)), own_axes[moment]
            if cast[dancer].is_mirrored:
                sprite, own_axis = ImageOps.mirror(sprite), own_axis * [-1, 1] + [1, 0]
            elif dancer == 0 and cast[-1].is_mirrored:
                across *= 2.8
            corner = np.rint([WIDTH / 2 + zoom * across - side / 2, 200 - 30 * depths[dancer] - side / 2])
            place = int(corner[0]), int(corner[1])
            solid = sprite.getchannel("A").point(lambda alpha: 255 * (alpha > 127))
            picture.paste(sprite, place, sprite)
            owners.paste(int(dancer) + 1, place, solid)
            axes[frame, dancer], heights[frame, dancer] = corner + side * own_axis, 0.7 * side
            areas[dancer] = np.count_nonzero(solid)
        shown[frame] = np.bincount(np.ravel(owners), minlength=count + 1)[1:] / np.maximum(areas, 1)
        frames.append(np.asarray(picture))
    write_video(path, frames, range(0, FRAMES * 1000 // FPS, 1000 // FPS))
    return Truth(axes, heights, shown, cuts)
