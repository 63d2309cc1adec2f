"""Rebuilds the weights that find the beat, from synthetic arrangements alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.grooves import Arrangement, arrange, grooves
from benchmarks.side_by_side import SAMPLES
from workers.audio.decoding import SAMPLE_RATE, read_sound
from workers.audio.halls import Hall, impulse_response, reverberate, simulated_room, through_microphone
from workers.audio.noises import level, talk
from workers.music.counting import DILATIONS, PLACES, STEPS, WEIGHTS, activations, on_grid
from workers.music.ear import softmax
from workers.music.rhythms import RHYTHMS
from workers.music.spectrum import FRAME, FRAME_RATE, HOP, ONSET_RISE, spectrogram
from workers.music.synthetic import synthetic_song
from workers.types import FloatArray

SECONDS = 24
OWN_SONGS = 780
WIDTH = 48
BATCH = 16
UPDATES = 10_000


@dataclass(frozen=True, eq=False)
class Lesson:
    spectrogram: FloatArray
    beats_per_minute: float
    beats_per_bar: int


def hall(use: str) -> Hall:
    rooms, crowds = (
        [read_sound(path).samples for path in sorted((SAMPLES / kind / use).iterdir())]
        for kind in ("rooms", "crowds")
    )
    return Hall([impulse_response(room) for room in rooms], crowds)


def arrangements(rng: np.random.Generator) -> Iterator[Arrangement]:
    for groove in grooves("training"):
        for _ in range(3 if groove.beats_per_bar == 3 else 1):
            yield arrange(groove, SECONDS, rng)
    for name in np.resize(list(RHYTHMS), OWN_SONGS):
        tempo = rng.uniform(*RHYTHMS[name].beats_per_minute) * rng.lognormal(0, 0.04)
        song = synthetic_song(
            name, seconds=SECONDS, seed=int(rng.integers(2**31)), tempo=tempo, produced=True
        )
        yield Arrangement(song.samples, tempo, RHYTHMS[name].beats_per_bar)


def lessons(recorded: Hall, rng: np.random.Generator) -> Iterator[Lesson]:
    """Each arrangement as a studio would record it, and then in a real hall and in a simulated one."""
    voices = [talk(2 * SECONDS, rng) for _ in range(12)]
    for song in arrangements(rng):
        voice = np.roll(voices[rng.integers(len(voices))], rng.integers(SECONDS * SAMPLE_RATE))
        mix = song.samples / level(song.samples) + voice[: len(song.samples)] / level(voice) * rng.uniform(
            0, 0.5
        )
        studio = simulated_room(rng)
        studio[0] += rng.uniform(1, 4)
        record = np.tanh(reverberate(mix, studio) * rng.uniform(0.1, 0.6))
        for heard in (
            record,
            recorded.play(record, rng, rng.uniform(0, 12)),
            through_microphone(Hall(crowds=recorded.crowds).play(record, rng, rng.uniform(2, 18)), rng),
        ):
            magnitudes = spectrogram(heard)
            yield Lesson(
                (magnitudes / magnitudes.mean()).astype(np.float16), song.beats_per_minute, song.beats_per_bar
            )


def example(
    lesson: Lesson, other: FloatArray, crowd: FloatArray, beats: int, rng: np.random.Generator
) -> tuple[FloatArray, FloatArray] | None:
    """Inputs, and the right chances of each place in both metres. None if the lesson is too short."""
    tempo, metre = lesson.beats_per_minute, lesson.beats_per_bar
    # Dancers count some songs twice or half as fast as their composers do, and the ear can be plain wrong.
    speed, is_wrong, luck = 1.0, False, rng.random()
    if luck < 0.1:
        speed, is_wrong = (
            rng.choice(
                [2 / 3, 3 / 4, 4 / 3, 3 / 2, 2 ** rng.uniform(0.12, 0.4), 2 ** -rng.uniform(0.12, 0.4)]
            ),
            True,
        )
    elif luck < 0.25 and tempo < 110:
        speed, metre = 2, 0 if metre == 3 else 4
    elif luck < (0.45 if tempo > 185 else 0.22) and tempo > 135:
        speed, is_wrong = 0.5, metre == 3
    frames_per_step = 60 * FRAME_RATE / (tempo * speed * STEPS)
    count = np.arange(beats * STEPS)
    drift = rng.exponential(0.006) * np.sin(count / rng.uniform(15, 80) + rng.uniform(0, 7))
    widths = frames_per_step * (1 + rng.normal(0, 0.014) + drift)
    edges = np.r_[0, widths.cumsum()] - widths.sum()
    length = int(ONSET_RISE + 1 - edges[0])
    if length > len(lesson.spectrogram):
        return None
    end = rng.integers(length, len(lesson.spectrogram) + 1)
    heard = lesson.spectrogram[end - length : end].astype(np.float32)
    middles = (edges[1:] + edges[:-1]) / 2
    places = (end - 0.5 + FRAME / 2 / HOP + middles) / frames_per_step
    is_known = np.full(len(places), not is_wrong)

    if rng.random() < 0.12:  # the song begins, ends or gives way to another
        cut, is_before = rng.integers(length), rng.random() < 0.5
        part = slice(cut) if is_before else slice(cut, None)
        heard[part] = _excerpt(other if rng.random() < 0.5 else crowd, len(heard[part]), rng) * rng.uniform(
            0.3, 1.2
        )
        is_known &= (length + middles < cut) != is_before
    bands = np.arange(heard.shape[1])
    heard = heard[:, (bands + rng.integers(-2, 3)).clip(0, bands[-1])]
    tilt = np.exp(
        np.interp(bands, np.linspace(0, bands[-1], 6), rng.normal(-1.6, 0.8, 6)) + rng.normal(0, 0.5)
    )
    noise = _excerpt(crowd, length, rng)
    heard = np.hypot(
        heard, noise * (heard.mean(axis=0) / (noise.mean(axis=0) + 1e-3) * tilt).astype(np.float32)
    )

    truth = []
    for each in PLACES:
        period = STEPS * (each if each == metre else 1)
        below, above = np.floor(places).astype(int) % period, (places % 1).astype(np.float32)
        near = np.zeros((len(places), period), np.float32)
        near[count, below], near[count, (below + 1) % period] = 1 - above, above
        near[~is_known] = 1 / period
        truth.append(np.tile(near, each * STEPS // period) * (period / (each * STEPS)))
    return on_grid(heard, edges), np.hstack(truth)


def _excerpt(frames: FloatArray, length: int, rng: np.random.Generator) -> FloatArray:
    return frames.take(rng.integers(len(frames)) + np.arange(length), axis=0, mode="wrap").astype(np.float32)


def gradients(
    layers: Sequence[FloatArray], inputs: FloatArray, truth: FloatArray, songs: int
) -> list[FloatArray]:
    """Of the cross-entropy, for each layer."""
    *read, scores = activations(layers, inputs, songs)
    error = (
        np.hstack([softmax(scores[:, slice(*part)].clip(-20, 20)) for part in PLACES.values()]) - truth
    ) / len(truth)
    found = [np.vstack([read[-1].T @ error, error.sum(axis=0)])]
    error = error @ layers[-1][:-1].T * (read[-1] > 0)
    for layer, active, dilation in reversed(list(zip(layers[1:-1], read[1:-1], DILATIONS, strict=True))):
        reach, (earlier, present, later) = dilation * songs, np.split(layer[:-1], 3)
        blocks = (active[:-reach].T @ error[reach:], active.T @ error, active[reach:].T @ error[:-reach])
        found.append(np.vstack([*blocks, np.ones(len(error), np.float32) @ error]))
        back = error @ present.T
        back[:-reach] += error[reach:] @ earlier.T
        back[reach:] += error[:-reach] @ later.T
        back *= active > 0
        error += back
    return [np.vstack([inputs.T @ error, error.sum(axis=0)]), *reversed(found)]


def orthogonalised(matrix: FloatArray) -> FloatArray:
    """With its singular values brought near 1, as the Muon optimiser does by Newton–Schulz steps."""
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    for _ in range(5):
        square = matrix.T @ matrix
        matrix = 3.4445 * matrix + matrix @ (2.0315 * square @ square - 4.775 * square)
    return matrix


def train(
    course: Sequence[Lesson], crowds: Sequence[FloatArray], updates: int, rng: np.random.Generator
) -> list[FloatArray]:
    def batch() -> tuple[FloatArray, FloatArray]:
        beats, examples = int(rng.integers(5, 29)), []
        while len(examples) < BATCH:
            lesson, other = (course[at] for at in rng.integers(len(course), size=2))
            if pair := example(lesson, other.spectrogram, crowds[rng.integers(len(crowds))], beats, rng):
                examples.append(pair)
        inputs, truth = (
            np.stack(part, axis=1).reshape(beats * STEPS * BATCH, -1) for part in zip(*examples, strict=True)
        )
        return inputs, truth

    inputs, truth = batch()
    shapes = [(inputs.shape[1], WIDTH), *[(3 * WIDTH, WIDTH)] * len(DILATIONS), (WIDTH, truth.shape[1])]
    layers = [
        rng.normal(0, 0.5 / np.sqrt(rows), (rows + 1, columns)).astype(np.float32) for rows, columns in shapes
    ]
    momenta = [np.zeros_like(layer) for layer in layers]
    for update in range(1, updates + 1):
        rate = 0.02 * min(update / 50, 1 - update / updates)
        for layer, gradient, momentum in zip(
            layers, gradients(layers, *batch(), BATCH), momenta, strict=True
        ):
            momentum += 0.07 * (gradient - momentum)
            layer -= rate * (orthogonalised(momentum + 0.07 * gradient) + 0.02 * layer)
    return layers


def save(layers: Sequence[FloatArray]) -> None:
    arrays = {}
    for depth, layer in enumerate(layers):
        scales = arrays[f"scales_{depth}"] = np.abs(layer).max(axis=1) / 127
        arrays[f"bytes_{depth}"] = np.round(layer / scales[:, None]).astype(np.int8)
    np.savez(WEIGHTS, allow_pickle=False, **arrays)


def main() -> None:
    rng, recorded = np.random.default_rng(0), hall("train")
    crowds = [magnitudes / magnitudes.mean() for magnitudes in map(spectrogram, recorded.crowds)]
    save(train(list(lessons(recorded, rng)), crowds, UPDATES, rng))


if __name__ == "__main__":
    main()
