from datetime import datetime, timedelta

import openpyxl
import pytest

from tests.support.capture_files import text
from workers.errors import InputError
from workers.motion.reading import read_motions
from workers.motion.synthetic import synthetic_dance


@pytest.fixture
def wide(dance):
    header = ["frame", *(f"{joint}_{axis}" for joint in dance.skeleton.joints for axis in "xyz")]
    return [header, *([frame, *pose.ravel().tolist()] for frame, pose in enumerate(dance.positions))]


@pytest.fixture
def long(dance):
    return [["frame", "joint", "x", "y", "z"]] + [
        [frame, joint, *point]
        for frame, pose in enumerate(dance.positions)
        for joint, point in zip(dance.skeleton.joints, pose, strict=True)
    ]


SAVED_AS = {
    "plain": text,
    "semicolons and decimal commas": lambda rows: text(rows, ";").replace(".", ","),
    "tabs in UTF-16": lambda rows: text(rows, "\t").encode("utf-16"),
    "spaces": lambda rows: text(rows, "   "),
    "upper case": lambda rows: text(rows).upper(),
    "titles": lambda rows: "Rehearsal 3, studio 2\nExported 2024-05-01\n\n" + text(rows),
    "empty rows": lambda rows: text(rows).replace("\n", "\n\n,,\n"),
    "a footnote": lambda rows: text(rows) + "End of export\n",
    "a trailing comma": lambda rows: text(rows).replace("\n", ",\n"),
    "a repeated header": lambda rows: text([*rows[:18], rows[0], *rows[18:]]),
}


@pytest.mark.parametrize("style", SAVED_AS)
def test_however_it_is_saved_a_table_gives_the_same_clip(read, wide, long, assert_is_dance, style):
    for rows in (wide, long):
        assert_is_dance(read("a.csv", SAVED_AS[style](rows)))


def test_one_cell_in_another_spelling_names_the_same_joint_and_dancer(read_all, long, assert_is_dance):
    rows = [[*row, "Ni\xa0Made"] for row in long]
    rows[0][-1], rows[40][-1], rows[40][1] = "dancer", "ni made", rows[40][1].upper()
    (reading,) = read_all("a.csv", text(rows))
    assert reading.fields == {"dancer": "Ni Made"}
    assert_is_dance(reading)


@pytest.mark.parametrize("slip", ["left_wirst", "lft_wrist", "left wrist", "LWrist", "left_wrist_"])
@pytest.mark.parametrize("first_column", [0, 1])
@pytest.mark.parametrize("frame", [0, 7])
def test_a_joint_misspelt_in_one_row_is_mended(read, long, assert_is_dance, slip, first_column, frame):
    long[row := 17 * frame + 10][1] = slip
    reading = read("a.csv", text(cells[first_column:] for cells in long))
    assert_is_dance(reading)
    assert f"Read {slip!r} on line {row + 1} as 'left_wrist'." in reading.motion.history


@pytest.mark.parametrize("slip", ["wrist", "???", "right_elbwo"])
def test_a_slip_that_is_not_clear_is_named(read, long, slip):
    long[27][1] = slip
    del long[28]
    with pytest.raises(InputError, match=r"Line 28: the joint .* correct its name"):
        read("a.csv", text(long))


@pytest.mark.parametrize("rare", ["left_heel", "marker 12", "fan"])
def test_a_point_that_is_seldom_seen_is_no_slip(read, long, rare):
    assert read("a.csv", text([*long, [59, rare, 1, 1, 1]])).motion.positions.shape[1] == 18


@pytest.mark.parametrize("date", ["2024-03-05T", "05/03/2024 ", "5 Mar 2024 ", ""])
def test_a_timestamp_gives_the_rate_however_its_date_is_spelt(read, wide, date):
    rows = [["time", *wide[0][1:]], *([f"{date}10:00:{row[0] / 25:06.3f}", *row[1:]] for row in wide[1:])]
    assert read("a.csv", text(rows)).motion.fps == 25


def test_a_spreadsheets_error_is_not_a_comment(read, wide):
    rows = [row[1:] for row in wide]
    rows[5][0] = "#N/A"
    assert read("a.csv", text(rows)).motion.frames == len(wide) - 1
    rows[5][0] = "#DIV/0!"
    with pytest.raises(InputError, match="Line 6, column 1: '#DIV/0!' is not a number"):
        read("a.csv", text(rows))


@pytest.mark.parametrize("style", ["plain", "semicolons and decimal commas", "spaces", "titles"])
@pytest.mark.parametrize("first_column", [0, 1])
def test_a_table_needs_no_header(read, wide, assert_is_dance, style, first_column):
    assert_is_dance(read("a.txt", SAVED_AS[style]([row[first_column:] for row in wide[1:]])))


@pytest.mark.parametrize(
    "name",
    [
        "{joint}.{axis}",
        "{joint}{AXIS}",
        "{joint} {AXIS} (m)",
        "{joint}.position.{axis}",
        "{axis}_{joint}",
        "{axis}{n}",
        "kp{m}_{axis}",
        "{column}",
        "f{column}",
    ],
)
def test_columns_are_named_in_many_ways(read, dance, wide, assert_is_dance, name):
    wide[0][1:] = [
        name.format(joint=joint, axis=axis, AXIS=axis.upper(), n=n, m=n + 1, column=3 * n + a)
        for n, joint in enumerate(dance.skeleton.joints)
        for a, axis in enumerate("xyz")
    ]
    assert_is_dance(read("a.csv", text(wide)))


def test_names_may_stand_in_a_row_above_the_axes(read, dance, wide, assert_is_dance):
    names = ["", *(cell for joint in dance.skeleton.joints for cell in (f"Ann:{joint}", "", ""))]
    head = [["Frame rate", 120], names, ["Frame", *"XYZ" * 17], ["", *["m"] * 51]]
    reading = read("a.csv", text(head + wide[1:]))
    assert_is_dance(reading)
    assert reading.motion.fps == 120


@pytest.mark.parametrize("cell", ['"{},{},{}"', '"({}, {}, {})"', "[{} {} {}]"])
def test_a_cell_may_hold_a_whole_point(read, dance, assert_is_dance, cell):
    rows = [dance.skeleton.joints, *([cell.format(*point) for point in pose] for pose in dance.positions)]
    assert_is_dance(read("a.csv", text(rows)))


@pytest.mark.parametrize(("body", "other"), [("world_{}", "{}"), ("pose_{}", "left_hand_{}")])
def test_the_body_is_chosen_from_among_other_landmarks(read, wide, assert_is_dance, body, other):
    header = [f"{name.format(n)}_{axis}" for name in (other, body) for n in range(17) for axis in "xyz"]
    assert_is_dance(read("a.csv", text([header, *([0.5] * 51 + row[1:] for row in wide[1:])])))


@pytest.mark.parametrize("root", ["worldbody", "World", "PoseRoot"])
def test_a_root_that_is_named_for_the_world_is_one_joint_among_the_rest(read, dance, wide, root):
    rows = [[*wide[0], *(f"{root}_{axis}" for axis in "xyz")], *([*row, 1, 2, 3] for row in wide[1:])]
    assert read("a.csv", text(rows)).motion.skeleton.joints == (*dance.skeleton.joints, root)


def test_a_row_for_each_point_may_have_pixels_too(read, long, assert_is_dance):
    rows = [["pixel_x", "pixel_y", *long[0]], *([7, 8, *row] for row in long[1:])]
    assert_is_dance(read("a.csv", text(rows)))


def test_deeplabcut_has_three_header_rows(read, dance, assert_is_dance):
    names = [joint for joint in dance.skeleton.joints for _ in range(3)]
    head = [["scorer", *["model"] * 51], ["bodyparts", *names], ["coords", *["x", "y", "likelihood"] * 17]]
    pixels = dance.positions * [200, -200, 0] + [500, 500, 0.9]
    rows = [[frame, *pose.ravel()] for frame, pose in enumerate(pixels)]
    assert_is_dance(read("a.csv", text(head + rows)), pixels[..., :2] * [1, -1])
    y_first = [[row[0], row[2], row[1], *row[3:]] for row in head + rows]
    assert_is_dance(read("a.csv", text(y_first)), pixels[..., :2] * [1, -1])


def test_a_spreadsheet_gives_the_same_clip(tmp_path, wide, assert_is_dance):
    workbook = openpyxl.Workbook()
    for row in [["Take 1"], [], *wide]:
        workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert_is_dance(read_motions(tmp_path / "a.xlsx")[0])


def test_rows_may_be_in_any_order(read, wide, long, assert_is_dance):
    assert_is_dance(read("a.csv", text([wide[0], *wide[:0:-1]])))
    assert_is_dance(read("a.csv", text([long[0], *(row for n in range(17) for row in long[1 + n :: 17])])))


def test_one_table_holds_several_labelled_clips(read_all, wide, long, assert_is_dance):
    for rows in (wide, long):
        clips = [
            [*fields, *row] for fields in (["a", "Jive", "Ann"], ["b", "Tango", "Ann"]) for row in rows[1:]
        ]
        first, second = read_all("a.csv", text([["Video", "Class", "Dancer", *rows[0]], *clips]))
        assert (first.fields, second.fields["label"]) == ({"label": "Jive", "dancer": "Ann"}, "Tango")
        assert_is_dance(second)


def test_a_frame_count_that_starts_again_starts_another_clip(read_all, wide):
    assert [reading.motion.frames for reading in read_all("a.csv", text(wide + wide[1:31]))] == [60, 30]


@pytest.mark.parametrize("clock", ["{:.3f}", "00:01:{:06.3f}", "2024-05-01 12:00:{:09.6f}"])
def test_times_give_the_rate(read, wide, clock):
    rows = [["Time (s)", *wide[0][1:]], *([clock.format(row[0] / 25), *row[1:]] for row in wide[1:])]
    assert read("a.csv", text(rows)).motion.fps == 25


def test_a_table_of_other_things_is_not_taken_for_points(read):
    rows = [
        ["price", "weight", "age", "stock", "sold", "returned"],
        *([n, 2.5, 3, 4, 5, 6] for n in range(9)),
    ]
    with pytest.raises(InputError, match="no rows of coordinates"):
        read("a.csv", text(rows))


def test_a_bad_cell_is_named(read, wide):
    wide[7][4] = "oops"
    with pytest.raises(InputError, match="Line 8, column 5: 'oops' is not a number"):
        read("a.csv", text(wide))


@pytest.mark.parametrize("spelling", ["%d/%m/%Y %H:%M:%S.%f", "%H:%M:%S.%f", "%Y-%m-%dT%H:%M:%S.%f"])
def test_a_dance_across_midnight_is_one_clip(tmp_path, spelling):
    poses, start = synthetic_dance("Sway", 0, 0, seconds=4), datetime(2024, 12, 30, 23, 59, 58)
    rows = [["time", *(f"{joint}_{axis}" for joint in poses.skeleton.joints for axis in "xyz")]]
    for frame, pose in enumerate(poses.positions):
        rows.append([(start + timedelta(seconds=frame / 30)).strftime(spelling), *map(str, pose.ravel())])
    (path := tmp_path / "ball.csv").write_text("\n".join(map(",".join, rows)))
    assert [(each.motion.frames, each.motion.fps) for each in read_motions(path)] == [(120, 30)]
