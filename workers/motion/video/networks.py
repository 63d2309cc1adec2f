"""The two networks: one finds people in a square of a picture, and one finds a person's 33 landmarks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
from scipy.special import expit

from workers.errors import MachineError
from workers.motion.video.appearance import OPPONENTS, PATCHES
from workers.motion.video.kernels import move_to_peaks, paint_out, resample
from workers.motion.video.weights import DETECTOR, LANDMARKER, read_weights
from workers.types import FloatArray, Pixels

try:
    import flatbuffers
    from ai_edge_litert import schema_py_generated as schema
    from ai_edge_litert.interpreter import Interpreter
except ImportError as error:
    raise MachineError(
        f"Video needs LiteRT, which does not load on this machine ({error}); on an Intel Mac, use Docker."
    ) from error

LANDMARKS = 33
MARGIN = 1.25
"""The landmark network was trained on squares this much wider than the circle around a body."""
DETECTOR_GRIDS = ((28, 2), (14, 2), (7, 6))
"""The cells along each side, and the guesses in each cell."""
ANCHORS = np.concatenate(
    [
        ((np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells).repeat(guesses, axis=0)
        for cells, guesses in DETECTOR_GRIDS
    ]
)
LIMBS = np.array(
    [(7, 8, 0.075, 0, 0), (11, 12, 0.06, 1, 1), (11, 24, 0.06, 2, 3), (12, 23, 0.06, 2, 3)]
    + [
        (upper + side, lower + side, *rest)
        for upper, lower, *rest in (
            (11, 23, 0.06, 1, 4),
            (11, 13, 0.045, 5, 5),
            (13, 19, 0.04, 6, 6),
            (23, 25, 0.06, 7, 8),
            (25, 27, 0.05, 9, 10),
            (27, 31, 0.04, 10, 10),
        )
        for side in (0, 1)
    ]
)
"""Two landmarks, the radius that covers what is between them as a share of the body's region, and the two
`PATCHES` whose colours it wears."""
SEGMENTATION = 2
"""The landmark network's output that we do not need, and which takes a third of its time."""


@dataclass(frozen=True, eq=False)
class Region:
    """A square of a picture, in pixels."""

    centre: FloatArray
    up: FloatArray
    """From the centre to the middle of its top side."""

    @classmethod
    def around(cls, hips: FloatArray, crown: FloatArray) -> "Region":
        """The networks give a body as its hips, and the top of a circle about them that holds it all."""
        return cls(hips, (crown - hips) * MARGIN)

    @property
    def side(self) -> float:
        return 2 * math.hypot(*self.up)

    @property
    def axes(self) -> FloatArray:
        """Its top and left sides, as vectors."""
        x, y = 2 * self.up
        return np.array([[-y, x], [-x, -y]])

    def in_picture(self, shares: FloatArray) -> FloatArray:
        return self.centre + (shares - 0.5) @ self.axes

    def shares(self, in_picture: FloatArray) -> FloatArray:
        return (in_picture - self.centre) @ self.axes.T / self.side**2 + 0.5


@dataclass(frozen=True, eq=False)
class Pose:
    image: FloatArray
    """Shape (33, 2), in pixels."""
    world: FloatArray
    """Shape (33, 3), in metres from the hips, with Y down and Z away from the camera."""
    visibility: FloatArray
    presence: float
    """The network's belief that there is a person at all."""
    region: Region
    """Where to look for the same body again."""
    colours: FloatArray = field(default_factory=lambda: np.full((len(PATCHES), 3), np.nan))

    def moved(self, step: FloatArray) -> "Pose":
        return replace(
            self, image=self.image + step, region=Region(self.region.centre + step, self.region.up)
        )

    def limbs(self, region: Region, side: int) -> FloatArray:
        """The body as thick lines, in the pixels of a view of the region."""
        ends = region.shares(self.image[LIMBS[:, :2].astype(int)]).reshape(-1, 4)
        lines = side * np.column_stack([ends, LIMBS[:, 2] * self.region.side / region.side])
        return np.hstack([lines, np.nan_to_num(self.colours[LIMBS[:, 3:].astype(int)]).reshape(-1, 6)])


class Networks:
    """For one thread."""

    def __init__(self) -> None:
        self.detector, self.landmarker = _Network(DETECTOR, black=-1), _Network(LANDMARKER, black=0)

    def find_people(self, pixels: Pixels, tile: Region) -> list[tuple[float, Region]]:
        """Each with a score from 0.5 to 1, the best first."""
        self.detector.show(pixels, tile)
        boxes, logits = self.detector.answer()
        likely = np.flatnonzero(logits > 0)
        scores = expit(logits[likely, 0])
        guesses = boxes[likely].reshape(-1, 6, 2) / self.detector.side
        faces, widths = guesses[:, 0] + ANCHORS[likely], guesses[:, 1, 0]
        bodies = guesses[:, 2:4] + ANCHORS[likely, None]
        people = []
        while scores.any():
            best = scores.argmax()
            same = scores * (np.linalg.norm(faces - faces[best], axis=1) <= abs(widths[best]) / 2)
            body = tile.in_picture(np.average(bodies, axis=0, weights=same))
            people.append((float(scores[best]), Region.around(*body)))
            scores = scores - same
        return people

    def find_pose(
        self, pixels: Pixels, region: Region, own: Pose | None = None, others: Sequence[Pose] = ()
    ) -> Pose:
        """The network expects one person, so `others` are painted out, sparing where `own` was."""
        self.landmarker.show(pixels, region)
        if others:
            side = self.landmarker.side
            spared = own.limbs(region, side) if own else np.zeros((0, 11))
            paint_out(
                self.landmarker.input()[0],
                spared,
                np.concatenate([each.limbs(region, side) for each in others]),
                OPPONENTS,
            )
        landmarks, presence, heatmaps, world = self.landmarker.answer()
        landmarks, world = landmarks.reshape(-1, 5), world.reshape(-1, 3)[:LANDMARKS]
        shares = landmarks[:, :2] / self.landmarker.side
        move_to_peaks(shares, heatmaps)
        image = region.in_picture(shares)
        world[:, :2] = world[:, :2] @ (region.axes / region.side)
        return Pose(
            image[:LANDMARKS].astype(np.float32),
            world,
            expit(landmarks[:LANDMARKS, 3]),
            float(presence[0]),
            Region.around(*image[LANDMARKS : LANDMARKS + 2]),
        )


class _Network:
    def __init__(self, name: str, black: float) -> None:
        self.interpreter = Interpreter(model_content=_model(name), num_threads=1)
        self.interpreter.allocate_tensors()
        (given,) = self.interpreter.get_input_details()
        self.input, self.side, self.black = self.interpreter.tensor(given["index"]), given["shape"][1], black
        self.outputs = [output["index"] for output in self.interpreter.get_output_details()]

    def show(self, pixels: Pixels, region: Region) -> None:
        corner = region.in_picture(np.zeros(2))
        resample(pixels, corner, region.axes / self.side, float(self.black), self.input()[0])

    def answer(self) -> list[Any]:
        self.interpreter.invoke()
        return [self.interpreter.get_tensor(output)[0] for output in self.outputs]


@cache
def _model(name: str) -> bytes:
    weights = read_weights(name)
    return _lightened(weights) if name == LANDMARKER else weights


def _lightened(weights: bytes) -> bytes:
    """The landmark network without the segmentation, and with its widest layers in 8 bits."""
    model = schema.ModelT.InitFromPackedBuf(weights, 0)
    graph = model.subgraphs[0]
    graph.outputs = np.delete(graph.outputs, SEGMENTATION)
    makers = {layer.outputs[0]: layer for layer in graph.operators}
    needed, layers = set(graph.outputs), []
    for layer in reversed(graph.operators):
        if needed.intersection(layer.outputs):
            if _is_wide(layer, graph):
                stored = [makers[widened].inputs[0] for widened in layer.inputs[1:]]
                _round_to_bytes(model.buffers, *(graph.tensors[each] for each in stored))
                layer.inputs = [layer.inputs[0], *stored]
            needed.update(layer.inputs)
            layers.append(layer)
    graph.operators = layers[::-1]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def _is_wide(layer: Any, graph: Any) -> bool:
    """Rounding these saves a quarter of the time. Rounding the rest saves none, and moves the landmarks."""
    if not isinstance(layer.builtinOptions, schema.Conv2DOptionsT):
        return False
    outputs, side, _, inputs = graph.tensors[layer.inputs[1]].shape
    return bool(
        side == 1 and min(outputs, inputs) >= 64 and 8 <= graph.tensors[layer.outputs[0]].shape[1] <= 16
    )


def _round_to_bytes(buffers: Any, filters: Any, biases: Any) -> None:
    """Both are stored in 16 bits. LiteRT wants the biases of 8-bit filters in 32."""
    weights, offsets = (
        buffers[each.buffer].data.view(np.float16).astype(np.float32) for each in (filters, biases)
    )
    weights = weights.reshape(len(offsets), -1)
    scales = np.abs(weights).max(axis=1).clip(1e-8) / 127
    buffers[filters.buffer].data = np.rint(weights / scales[:, None]).astype(np.int8).view(np.uint8).ravel()
    buffers[biases.buffer].data = offsets.view(np.uint8)
    filters.type, biases.type = schema.TensorType.INT8, schema.TensorType.FLOAT32
    filters.quantization = schema.QuantizationParametersT()
    filters.quantization.scale, filters.quantization.zeroPoint = scales, np.zeros(len(scales), np.int64)
