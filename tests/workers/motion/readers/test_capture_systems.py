from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.support.capture_files import cells, deeplabcut, motive, nexus, qualisys, text, trc
from workers.errors import InputError
from workers.motion.corrections import NO_CORRECTIONS
from workers.motion.readers import c3d_markers, table
from workers.motion.reading import read_motions
from workers.types import ignore_progress

WRITERS = {
    "TRC": trc,
    "Motive": motive,
    "Motive at half the rate of capture": partial(motive, step=2),
    "Nexus": nexus,
    "Tracker": partial(nexus, title="Objects", axes=("TX", "TY", "TZ")),
    "Qualisys": qualisys,
    "Qualisys without columns": partial(qualisys, has_columns=False),
    "Qualisys without a clock": partial(qualisys, has_clock=False),
    "Qualisys without either": partial(qualisys, has_columns=False, has_clock=False),
}
POINTS = np.arange(1.0, 37).reshape(4, 3, 3)


def captured(path, reader=table):
    [capture] = reader.read(path, NO_CORRECTIONS, ignore_progress)
    return capture


@pytest.fixture(scope="module")
def capture_of(tmp_path_factory):
    def read(content):
        (path := tmp_path_factory.getbasetemp() / "take.csv").write_text(content, "utf-8")
        return captured(path)

    return read


@pytest.mark.parametrize("system", WRITERS)
@given(
    points=arrays(
        np.float32,
        st.tuples(st.integers(1, 5), st.integers(2, 4), st.just(3)),
        elements=st.floats(-1e4, 1e4, width=32),
    ),
    fps=st.sampled_from([29.97, 100, 240]),
)
def test_what_was_written_is_read(capture_of, system, points, fps):
    names = ["Ann:C7", "Ann:Top head", "Ann:Box", "Ann:1"][: points.shape[1]]
    capture = capture_of(WRITERS[system](points, names, fps))
    np.testing.assert_array_equal(capture.points, points)
    assert (list(capture.names), capture.fps, capture.notes) == (names, fps, ())


@pytest.mark.parametrize("system", WRITERS)
def test_a_take_saved_again_by_a_spreadsheet_is_the_same_dance(read, dance, assert_is_dance, system):
    lines = WRITERS[system](dance.positions, dance.skeleton.joints).replace("\t", ",").splitlines()
    padded = "".join(line + "," * (130 - line.count(",")) + "\r\n" for line in ["Take 1", *lines])
    reading = read("a.csv", padded.replace(",", ";").replace(".", ","))
    assert_is_dance(reading)
    assert reading.motion.fps == 30


@pytest.mark.parametrize("system", WRITERS)
def test_a_cut_take_is_refused(read, dance, system):
    content = WRITERS[system](dance.positions, dance.skeleton.joints)
    with pytest.raises(InputError, match="copy or export it again"):
        read("a.csv", content[: content.index("\n", len(content) // 2) + 200])


@pytest.mark.parametrize("write", [trc, motive, qualisys])
def test_deleted_rows_are_a_gap_and_no_damage(read, dance, write):
    lines = write(dance.positions, dance.skeleton.joints).splitlines(keepends=True)
    motion = read("a.csv", "".join(lines[:-40] + lines[-25:-5])).motion
    assert (motion.frames, np.isnan(motion.positions).all(axis=(1, 2)).sum()) == (55, 15)
    assert "The header promises 60 frames but the file has 40." in motion.history


@pytest.mark.parametrize("system", WRITERS)
def test_an_empty_first_cell_and_a_footnote_change_no_count_of_frames(capture_of, system):
    lines = WRITERS[system](POINTS, "ABC").rstrip("\n").split("\n")
    lines[-4] = lines[-4].lstrip("0123456789.")
    np.testing.assert_array_equal(capture_of("\n".join([*lines, "End"])).points[:, 1:], POINTS[:, 1:])


def with_columns(content, separator, first_row, order):
    rows = [line.split(separator) for line in content.splitlines()]
    moved = [[(row + [""] * len(order))[n] for n in order] for row in rows[first_row:]]
    return text(rows[:first_row] + moved, separator)


@pytest.mark.parametrize(
    ("write", "separator", "first_row", "width"), [(motive, ",", 2, 23), (qualisys, "\t", 6, 11)]
)
@given(data=st.data())
def test_columns_that_name_their_point_may_stand_in_any_order(
    capture_of, write, separator, first_row, width, data
):
    order = data.draw(st.permutations(range(width)))
    capture = capture_of(with_columns(write(POINTS, "ABC"), separator, first_row, order))
    np.testing.assert_array_equal(capture.points[:, list(map(capture.names.index, "ABC"))], POINTS)
    assert np.diff(capture.frame_numbers).tolist() == [1, 1, 1]


def test_a_marker_without_a_name_does_not_shift_those_after_it(capture_of):
    capture = capture_of(trc(POINTS, ["A", "", "C"]))
    assert (capture.names, capture.points.tolist()) == (("A", "C"), POINTS[:, ::2].tolist())


def test_trc_follows_its_row_of_axes(capture_of):
    content = with_columns(trc(POINTS[:, :1], "A"), "\t", 4, [0, 1, 2, 4, 3])
    np.testing.assert_array_equal(capture_of(content).points, POINTS[:, :1])


@pytest.mark.parametrize(("write", "separator", "first_row"), [(trc, "\t", 4), (nexus, ",", 3)])
def test_columns_that_have_left_their_name_are_refused(capture_of, write, separator, first_row):
    with pytest.raises(InputError, match="columns have been moved"):
        capture_of(with_columns(write(POINTS[:, :1], "A"), separator, first_row, range(5)[::-1]))


def test_a_row_may_end_before_markers_that_were_not_seen(capture_of):
    points = POINTS.copy()
    points[-1, -1] = np.nan
    np.testing.assert_array_equal(capture_of(trc(points, "ABC").rstrip() + "\n").points, points)


@pytest.mark.parametrize("system", WRITERS)
@given(
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 60), st.text('\n\t,"X1#', max_size=3)), max_size=3
    )
)
def test_a_damaged_table_reads_or_gets_a_message(tmp_path_factory, system, edits):
    content = WRITERS[system](POINTS, "ABC")
    for place, length, splice in edits:
        start = int(place * len(content))
        content = content[:start] + splice + content[start + length :]
    (path := tmp_path_factory.getbasetemp() / "damaged.csv").write_text(content)
    with suppress(InputError):
        assert all(reading.motion.frames for reading in read_motions(path))


@pytest.mark.parametrize(
    ("kinds", "names", "kept"),
    [
        (["Bone", "Bone", "Bone Marker"], ["Ann:Ann", "Ann:Ab", "Ann:C7"], {"Ann:Hip": 0, "Ann:Ab": 1}),
        (["Bone", "Bone", "Marker"], ["Ann_1_Hip", "Bo_Hip", "C7"], {"Ann_1:Hip": 0, "Bo:Hip": 1}),
        (["Rigid Body", "Rigid Body Marker", "Marker"], ["Fan", "Fan:1", "Fan:1"], {"Fan": 0, "Fan:1": 2}),
        (["Marker"] * 3, ["Ann:C7", "Unlabeled 1012", "Ann:T10"], {"Ann:C7": 0, "Ann:T10": 2}),
    ],
)
def test_motive_gives_bones_or_else_what_was_measured(capture_of, kinds, names, kept):
    capture = capture_of(motive(POINTS, names, kinds=kinds))
    assert capture.names == tuple(kept)
    np.testing.assert_array_equal(capture.points, POINTS[:, list(kept.values())])


def test_bones_relative_to_their_parents_are_not_taken_for_places(capture_of):
    with pytest.raises(InputError, match="in global coordinates"):
        capture_of(motive(POINTS, "ABC", space="Local"))


def test_nexus_prefers_trajectories_wherever_they_stand(capture_of):
    events = "Events\n30\nSubject,Context,Name,Time (s),Description\nAnn,Left,Foot Strike,1.2,\n\n"
    plates = nexus(np.ones((400, 1, 3)), ["CoP"], 1000, "Devices")
    angles = nexus(POINTS, "DEF", title="Model Outputs", unit="deg")
    outputs, markers = nexus(-POINTS, "GHI", title="Model Outputs"), nexus(POINTS, "ABC")
    for sections in ([events, plates, outputs, markers], [angles, markers, plates]):
        capture = capture_of("".join(sections))
        assert (capture.names, capture.fps, capture.points.tolist()) == (tuple("ABC"), 30, POINTS.tolist())
    assert capture_of(outputs + plates).names == tuple("GHI")
    with pytest.raises(InputError, match="again with Trajectories"):
        capture_of(events + plates + angles)


@pytest.mark.parametrize(
    ("columns", "before", "after"),
    [
        (["{}", "X", "Y", "Z", "QX", "QY", "QZ", "QW"], [""], [0, 0, 0, 1]),
        (["{} X", "Y", "Z", "Roll", "Pitch", "Yaw", "Residual", ""], [], [9, 9, 9, 1, ""]),
        (["{} X", "{} Y", "{} Z", "{} Type"], [], ["Measured"]),
    ],
    ids=["skeleton", "rigid bodies", "marker types"],
)
def test_qualisys_has_other_columns_among_the_positions(capture_of, columns, before, after):
    head = [["NO_OF_FRAMES", 4], ["NO_OF_CAMERAS", 8], ["FREQUENCY", 100]]
    head.append(["Frame", "Time", *(column.format(name) for name in "ABC" for column in columns)])
    rows = [
        [n, n / 100, *(cell for point in pose for cell in (*before, *cells(point), *after))]
        for n, pose in enumerate(POINTS)
    ]
    capture = capture_of(text(head + rows, "\t"))
    assert (capture.names, capture.points.tolist()) == (tuple("ABC"), POINTS.tolist())


@pytest.mark.parametrize("people", [2, 5])
def test_deeplabcut_keeps_its_individuals_apart(capture_of, people):
    individuals = {f"dancer{n}": POINTS + 100 * n for n in range(people)}
    capture = capture_of(deeplabcut(individuals, ["nose", "left_hip", "right_hip"]))
    assert capture.names[2:4] == ("dancer0:right_hip", "dancer1:nose")
    np.testing.assert_array_equal(capture.points, np.hstack(list(individuals.values()))[..., :2])


@pytest.mark.parametrize(
    ("name", "frames", "fps", "points", "point", "place"),
    [
        ("motive_rigid_body.csv", 499, 120, 5, "subject_body", [3.717927, 0.045963, -2.20953]),
        ("motive_skeleton.csv", 200, 120, 21, "Skeleton 001:Hip", [1.643065, 0.84477, -0.065299]),
        ("nexus_sections.csv", 2, 100, 4, "Subject1:CL_E", [227.725, 1091.81, 496.721]),
        ("nexus_model_outputs.csv", 100, 120, 21, "Test:HED", [1039.22, 233.719, 2274.6]),
        ("qualisys_markers.tsv", 300, 100, 41, "HeadL", [-272.399, 1571.22, 800.483]),
        ("qualisys_no_columns.tsv", 256, 30, 22, "neck", [0.62790084, 0.5592036, 0.7543628]),
        ("sports2d.trc", 300, 60, 22, "Hip", [320.95977, 542.26921, 0]),
    ],
)
def test_real_exports(samples, name, frames, fps, points, point, place):
    capture = captured(samples / "reported" / name)
    assert (capture.points.shape, capture.fps) == ((frames, points, 3), fps)
    np.testing.assert_allclose(capture.points[0, capture.names.index(point)], place, rtol=1e-6)


def test_model_outputs_without_frames_get_a_message(read):
    axes = [kind + axis for kind in "RTS" for axis in "XYZ"]
    with pytest.raises(InputError, match="No frame"):
        read("a.csv", nexus([], ["Ann:LFE"], title="Model Outputs", axes=axes))


def test_nexus_model_outputs_agree_with_the_same_trial_as_c3d(samples):
    outputs = captured(samples / "reported" / "nexus_model_outputs.csv")
    trial = captured(samples / "reported" / "above_the_floor.c3d", c3d_markers)
    labels = [name.removeprefix("Test:").ljust(4, "O") for name in outputs.names]
    expected = trial.points[:, [trial.names.index(label) for label in labels]]
    np.testing.assert_allclose(outputs.points[:50], expected, atol=0.1)
