import csv

from workers.motion.aist import aist_fields


def test_fields_come_from_the_name():
    assert aist_fields("keypoints3d/gLH_sFM_cAll_d17_mLH3_ch11.pkl") == {
        "label": "LA-style Hip-hop",
        "level": "advanced",
        "dancer": "d17",
        "music": "mLH3",
        "choreography": "gLH_sFM_ch11",
        "take": "gLH_sFM_ch11_d17",
    }
    assert aist_fields("waltz_01.pkl") == {}


def test_fields_match_the_manifest_of_every_clip(samples):
    with (samples / "aistpp" / "manifest.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [{"file": row["file"], **aist_fields(row["file"])} for row in rows] == rows
