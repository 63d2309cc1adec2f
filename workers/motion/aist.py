"""What the name of an AIST++ file says about its clip."""

import re

GENRES = {
    "BR": "Break",
    "HO": "House",
    "JB": "Ballet Jazz",
    "JS": "Street Jazz",
    "KR": "Krump",
    "LH": "LA-style Hip-hop",
    "LO": "Lock",
    "MH": "Middle Hip-hop",
    "PO": "Pop",
    "WA": "Waack",
}
LEVELS = {"BM": "basic", "FM": "advanced", "MM": "moving camera"}
FILE_NAME = re.compile(
    rf"(?<![A-Za-z0-9])g({'|'.join(GENRES)})_s([A-Z]{{2}})_c(?:All|\d\d)"
    r"_(d\d\d)_(m[A-Z]{2}\d)_(ch\d\d)[^/]*$"
)


def aist_fields(file_name: str) -> dict[str, str]:
    """The fields in a name such as gBR_sBM_cAll_d04_mBR0_ch01.pkl; none for any other name."""
    match = FILE_NAME.search(file_name)
    if match is None:
        return {}
    genre, situation, dancer, music, number = match.groups()
    choreography = f"g{genre}_s{situation}_{number}"
    return {
        "label": GENRES[genre],
        "level": LEVELS.get(situation, situation),
        "dancer": dancer,
        "music": music,
        "choreography": choreography,
        "take": f"{choreography}_{dancer}",
    }
