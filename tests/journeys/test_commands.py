"""The command line, in an empty data folder and with no server."""

from tests.support.files import dance_file, dance_files, write_files


def test_import_run_and_repeat(installation, tmp_path):
    folder = write_files(tmp_path / "takes", dance_files() | {"Sway/cut.npz": b"PK"})
    report = installation.json("import_clips", folder, "--dataset", "Takes")
    assert (report["imported"], report["duplicates"], report["failed"]) == (8, 0, 1)
    assert installation.json("import_clips", folder / "Sway", "--dataset", "Takes")["duplicates"] == 4

    options = ["--set", "recipe=paper", "--set", "classifier=lr", "--set", "hold_out=dancer,choreography"]
    result = installation.json("run_experiment", "style", "--dataset", "Takes", *options)
    assert (result["tested"], result["folds"], result["chance"]) == (8, 4, 0.5)
    assert result["accuracy"] > 0.5


def test_inspect_clip(installation, tmp_path):
    (tmp_path / "a.npz").write_bytes(dance_file())
    facts = installation.json("inspect_clip", tmp_path / "a.npz", "--fps", 60)
    assert [facts[name] for name in ("kind", "frames", "fps", "seconds", "dimensions")] == [
        "motion",
        120,
        60,
        2,
        3,
    ]
    assert "left_wrist" in facts["joints"]


def test_a_bad_input_ends_with_one_sentence(installation, tmp_path):
    (tmp_path / "cut.npz").write_bytes(b"PK")
    for arguments in [
        ["inspect_clip", tmp_path / "cut.npz"],
        ["import_clips", tmp_path / "cut.npz", "--dataset", "A"],
        ["import_clips", tmp_path / "absent", "--dataset", "A"],
        ["run_experiment", "style", "--dataset", "Absent"],
        ["predict", tmp_path / "cut.npz"],
    ]:
        finished = installation.command(*arguments, "--json")
        assert finished.returncode == 1
        assert len(finished.stderr.strip().splitlines()) == 1, finished.stderr


def test_an_official_aist_file(installation, samples):
    file = samples / "motion_formats" / "gBR_sBM_cAll_d04_mBR0_ch01.pkl"
    assert installation.json("import_clips", file, "--dataset", "AIST++")["imported"] == 1
    assert installation.json("inspect_clip", file)["frames"] == 720


def test_help_lists_our_commands_before_djangos(installation):
    text = installation.command("--help").stdout
    assert text.index("import_clips") < text.index("train_model") < text.index("changepassword")
