from dataclasses import replace

import av
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from workers.audio.sound import Sound
from workers.files import read_motion
from workers.motion.motion import Skeleton
from workers.motion.retiming import Retiming
from workers.motion.skeletons import COCO_JOINTS, opposite
from workers.motion.storage import frames_of
from workers.motion.synthetic import synthetic_dance
from workers.steps.comparison import compare, retimed
from workers.steps.music_offset import music_offsets, sound_of_video

FPS, RATE = 60, 16_000
DANCE = synthetic_dance("Kick", 0, 0, seconds=10, fps=FPS)
UNRELATED = synthetic_dance("Sway", 1, 1, seconds=10, fps=FPS)
SECONDS = np.arange(DANCE.frames) / FPS


def at(seconds):
    return replace(DANCE, positions=DANCE.positions.take(np.rint(seconds * FPS).astype(int), 0, mode="clip"))


def tune(seed, start=0.0):
    """Synthetic: random notes, always on the same beat, in noise of its own."""
    notes = np.random.default_rng(seed).uniform(200, 2000, (48, 1))
    time = np.arange(RATE // 4) / RATE
    samples = (np.sin(2 * np.pi * notes * time) * np.exp(-8 * time)).ravel()[round(start * RATE) :]
    noise = np.random.default_rng(len(samples) + seed).normal(0, 0.2, len(samples))
    return Sound((samples + noise).astype(np.float32), RATE)


@pytest.mark.parametrize("delay", [0.1, 0.25, 0.5, -0.3])
def test_a_delayed_copy_is_said_to_be_late(delay):
    result = compare(DANCE, at(SECONDS - delay))
    assert result.summary["delay_seconds"] == pytest.approx(delay, abs=0.04)
    assert ("s late" if delay > 0 else "s early") in result.answer
    assert result.differences == []


@pytest.mark.parametrize("name", ["gBR_sBM_cAll_d04_mBR0_ch01.pkl", "mediapipe_subset_gaps.json"])
def test_a_trimmed_copy_has_no_differences_at_its_ends(samples, name):
    clip = read_motion(samples / "motion_formats" / name)
    trimmed = frames_of(clip, slice(round(0.3 * clip.fps), -7))
    assert compare(clip, trimmed).differences == compare(trimmed, clip).differences == []


def test_lateness_is_counted_from_the_music_and_found_where_it_is():
    late = np.interp(SECONDS, [0, 5, 6, 8, 9], [0, 0, 0.3, 0.3, 0])
    pupil = at((SECONDS - late)[2 * FPS :])
    result = compare(DANCE, pupil, sounds=(tune(0), tune(0, start=2)))
    assert result.summary["music_offset_seconds"] == pytest.approx(-2, abs=0.011)
    (stretch,) = result.summary["off_time"]
    assert stretch["late_seconds"] == pytest.approx(0.3, abs=0.04)
    assert (stretch["start_seconds"], stretch["stop_seconds"]) == pytest.approx((5.2, 8.6), abs=0.3)
    assert "lateness-by-time" in result.figures()
    (moved,) = retimed(result.numbers, Retiming(FPS, FPS, 9 * FPS, FPS))["off_time"]
    assert moved["start_seconds"] == pytest.approx(stretch["start_seconds"] - 1, abs=0.02)


def test_another_tune_on_the_same_beat_and_silence_are_not_the_same_music():
    silence = Sound(np.zeros(10 * RATE, np.float32), RATE)
    assert music_offsets(tune(0), tune(1)) == music_offsets(silence, silence) == []


def test_sound_is_timed_from_a_videos_first_picture(tmp_path):
    with av.open(tmp_path / "late.mkv", "w") as file:
        pictures = file.add_stream("mpeg4", rate=25, width=32, height=32)
        track = file.add_stream("pcm_f32le", rate=RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(tune(0).samples[None], "flt", "mono")
        frame.rate, frame.pts = RATE, RATE // 2
        file.mux(
            [*pictures.encode(av.VideoFrame(32, 32, "yuv420p")), *pictures.encode(), *track.encode(frame)]
        )
    assert music_offsets(tune(0), sound_of_video(tmp_path / "late.mkv")) == [pytest.approx(0.5, abs=0.011)]


def test_the_shared_passage_is_found_without_trimming():
    pieces = [UNRELATED.positions[: 4 * FPS], DANCE.positions[: 6 * FPS], UNRELATED.positions[4 * FPS :]]
    summary = compare(replace(DANCE, positions=np.concatenate(pieces)), at(SECONDS[: 6 * FPS])).summary
    assert summary["passage"] + summary["other_passage"] == pytest.approx([4, 10, 0, 6], abs=0.35)


def test_unrelated_dances_and_standing_still_get_no_distance():
    def after_standing(dance):
        return replace(dance, positions=np.concatenate([DANCE.positions[[0] * 8 * FPS], dance.positions]))

    for pair in ((DANCE, UNRELATED), (after_standing(DANCE), after_standing(UNRELATED))):
        result = compare(*pair)
        assert result.answer.startswith("No passage of one is found in the other")
        assert (result.summary["same_dance"], result.figures()) == (False, {})


def test_a_loose_likeness_is_said_to_be_one():
    assert "only loosely alike" in compare(DANCE, synthetic_dance("Twirl", 1, 1, seconds=10)).answer
    assert "loosely" not in compare(DANCE, synthetic_dance("Kick", 1, 0, seconds=10)).answer


def with_left_arm_lowered(degrees):
    """From 4 to 6 seconds, on a body half as large again."""
    positions, arm = (
        DANCE.positions.copy(),
        [COCO_JOINTS.index(f"left_{part}") for part in ("elbow", "wrist")],
    )
    shoulder = DANCE["left_shoulder"]
    axes = np.cross(DANCE["left_elbow"] - shoulder, [0, -1, 0])
    angles = np.radians(np.interp(SECONDS, [3.5, 4, 6, 6.5], [0, degrees, degrees, 0]))
    turns = Rotation.from_rotvec(axes * (angles / np.linalg.norm(axes, axis=1))[:, None])
    for joint in arm:
        positions[:, joint] = shoulder + turns.apply(positions[:, joint] - shoulder)
    return replace(DANCE, positions=1.5 * positions)


def test_a_difference_is_told_in_degrees_whatever_the_size_and_side():
    (told,) = compare(with_left_arm_lowered(-30), DANCE).differences
    assert told["text"] == "left arm about 30° lower"
    assert 3.5 < told["start_seconds"] < told["seconds"] < told["stop_seconds"] < 6.5
    reflection = DANCE.positions[:, [COCO_JOINTS.index(opposite(joint)) for joint in COCO_JOINTS]] * [
        -1,
        1,
        1,
    ]
    mirrored = compare(with_left_arm_lowered(-30), replace(DANCE, positions=reflection))
    assert np.nanmedian(np.abs(mirrored.motion["right_wrist"] - 1.5 * DANCE["right_wrist"])) < 0.02
    assert (mirrored.summary["mirrored"], mirrored.differences[0]["text"]) == (
        True,
        "right arm about 30° lower",
    )


def test_a_changing_tempo_is_followed_at_another_size_and_facing():
    when = SECONDS + 0.4 * np.sin(2 * np.pi * SECONDS / 10)
    turn = Rotation.from_euler("y", 130, degrees=True).as_matrix()
    result = compare(DANCE, replace(DANCE, positions=100 * at(when).positions @ turn, units="cm"))
    seconds, matched, _ = np.transpose(result.numbers["timing"])
    assert len(seconds) > 9.5 * FPS
    np.testing.assert_allclose(np.interp(matched, SECONDS, when), seconds, atol=0.1)
    assert result.summary["difference"] < result.summary["evenly_stretched"] / 5


def without_repeats(seconds):
    """Synthetic: each joint drifts off the step in its own way, so that every moment is like no other."""
    dance = synthetic_dance("Kick", 0, 0, seconds=seconds, fps=FPS)
    drift = gaussian_filter1d(np.random.default_rng(0).normal(size=dance.positions.shape), FPS / 4, axis=0)
    drift[:, [5, 6, 11, 12]] = 0
    return replace(dance, positions=dance.positions + 0.15 * drift / drift.std())


@pytest.mark.parametrize("left_out", [1, 5])
@pytest.mark.parametrize("order", [1, -1], ids=["second", "first"])
def test_the_match_leaps_where_a_cut_leaves_part_of_the_dance_out(left_out, order):
    whole = without_repeats(10 + left_out)
    kept = np.r_[: 5 * FPS, (5 + left_out) * FPS : whole.frames]
    edited = replace(whole, positions=whole.positions[kept], cuts=(2 * FPS, 5 * FPS))
    result = compare(*(whole, edited)[::order])
    timing = np.array(result.numbers["timing"])
    in_whole, in_edited = timing[:, :2].T[::order]
    np.testing.assert_allclose(in_whole, np.where(in_whole < 5.5, in_edited, in_edited + left_out), atol=0.07)
    np.testing.assert_allclose(timing[:, 2], 1, atol=0.05)
    assert (len(result.summary["pieces"]), len(timing) > 9.5 * FPS, result.differences) == (2, True, [])
    assert "takes as long as the first from cut to cut" in result.answer


def test_a_cut_to_another_camera_keeps_the_clock():
    result = compare(DANCE, replace(at(SECONDS - 0.3), cuts=(3 * FPS, 7 * FPS)))
    assert result.summary["delay_seconds"] == pytest.approx(0.3, abs=0.04)


def test_a_long_passage_is_matched_as_finely_as_a_short_one_with_progress():
    dance, shares = without_repeats(70), []
    result = compare(dance, replace(dance, positions=dance.positions[14:]), progress=shares.append)
    seconds, matched, _ = np.transpose(result.numbers["timing"])
    np.testing.assert_allclose((seconds - matched)[seconds > 0.5], 14 / FPS, atol=0.04)
    assert shares == sorted(shares)
    assert np.diff([0, *shares, 1]).max() < 0.2


def test_the_face_has_one_row():
    result = compare(DANCE, at(SECONDS * 0.8))
    assert set(COCO_JOINTS) - set(result.by_joint) == {"left_eye", "right_eye", "left_ear", "right_ear"}
    assert len(result.figures()["difference-by-time"].data[0].z) == 13
    assert "takes 25% longer" in result.answer


def test_a_dancer_seen_from_the_waist_up_and_joints_without_names_are_compared():
    waist_up = at(SECONDS - 0.2)
    waist_up.positions[:, 11:] = np.nan
    cut = replace(waist_up, positions=waist_up.positions[:, :11], skeleton=Skeleton(COCO_JOINTS[:11]))
    for pupil in (cut, waist_up):
        assert compare(DANCE, pupil).summary["delay_seconds"] == pytest.approx(0.2, abs=0.04)
    unnamed = replace(DANCE, skeleton=Skeleton(tuple("abcdefghijklmnopq")))
    assert compare(unnamed, unnamed).summary["same_dance"] is None
