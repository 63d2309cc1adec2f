"""Records what this release stores, for later releases to open: `python -m tests.upgrades.record`.

Run it once for each release that changes a stored format, and never replace an older recording.
"""

import json
import tarfile
import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

from tests.support.files import dance_file, dance_files, zipped
from tests.support.server import Installation
from tests.support.songs import song_file

CLIP = "Sway-d1-c0"
DROP_STARTERS = """
from django.db import connection
TrainedModel.objects.filter(starter=True).delete()
connection.cursor().execute("VACUUM")"""  # they would double the size, and come back by themselves
RUNS = [
    ("style", {"recipe": "paper", "classifier": "lr"}),
    ("style_study", {}),
    ("reconstruction", {"clip": CLIP, "repeats": 1, "generations": 2, "population": 4}),
    ("restoration", {"clip": CLIP}),
    ("comparison", {"clip": CLIP, "other": "Sway-d0-c0"}),
]


def fill(server):
    """One of everything that users keep, all of it synthetic."""

    def finish(path, **body):
        return server.finished(f"{path}/{server.api('POST', f'{path}/', json=body)['id']}/")

    songs = {f"{name}/{n}.wav": song_file(name, n, 3.1) for name in ("waltz", "jive") for n in range(2)}
    dances, music = (
        server.upload(*upload)["dataset"]
        for upload in [("Dances", zipped(dance_files())), ("Songs", zipped(songs))]
    )
    clip = server.api("GET", f"clips/?dataset={dances}")["results"][0]["id"]
    finish("corrections", dataset=dances, clips=[clip], changes={"trim": [5, 115]})
    for kind, options in RUNS:
        finish("runs", dataset=dances, kind=kind, options=options)
    style = finish("runs", dataset=dances, kind="style")["id"]
    finish("runs", dataset=dances, kind="thresholds", options={"run": style})
    finish("trainings", run=style, model_name="Styles")
    run = finish("runs", dataset=music, kind="music")["id"]
    model = finish("trainings", run=run, model_name="Music")["result"]["model"]
    event = {"id": str(uuid4()), "version": 1, "outcome": "abstained", "guess": "jive", "confidence": 0.5}
    server.api("POST", f"models/{model}/feedback/", json={"listener": str(uuid4()), "events": [event]})


def observe(server):
    """What a user could read back."""

    def listed(path):
        return server.api("GET", f"{path}/")["results"]

    runs = {
        str(run["id"]): server.api("GET", f"runs/{run['id']}/files/result.json") for run in listed("runs")
    }
    return {
        "datasets": listed("datasets"),
        "clips": listed("clips"),
        "feedback": listed("feedback"),
        "runs": runs,
    }


def verdicts(server):
    files = {"Styles": ("a.npz", dance_file("Sway", 5)), "Music": ("a.wav", song_file("jive", 5))}
    chances = {}
    for name, file in files.items():
        (model,) = server.api("GET", f"models/?name={name}")["results"]
        judged = server.api("POST", "predictions/", data={"model": model["id"]}, files={"file": file})
        chances[name] = judged["result"]["probabilities"]
    return chances


def anonymous(member):
    return member.replace(uname="", gname="", uid=0, gid=0, deep=False)


def main():
    with tempfile.TemporaryDirectory() as folder:
        server = Installation(folder, DANCESITE_SECRET_KEY="recording").serve()
        fill(server)
        expected = observe(server)
        server.stop()
        server.command("shell", "--command", DROP_STARTERS).check_returncode()
        for cached in server.folder.glob("data/files/datasets/*/derived/*/*.npz"):
            cached.unlink()
        server.command("backup", "packed.zip").check_returncode()
        with (
            zipfile.ZipFile(server.folder / "packed.zip") as packed,
            zipfile.ZipFile(server.folder / "backup.zip", "w") as plain,
        ):
            for name in packed.namelist():  # so that it shares its bytes with the data folder's
                plain.writestr(name, packed.read(name))
        with tarfile.open(Path(__file__).with_name(f"{version('dancesite')}.tar.xz"), "x:xz") as archive:
            for name in ("data/dancesite.sqlite3", "data/files", "backup.zip"):
                archive.add(server.folder / name, name, filter=anonymous)
            expected["verdicts"] = verdicts(server.serve())
            server.stop()
            (server.folder / "expected.json").write_text(json.dumps(expected))
            archive.add(server.folder / "expected.json", "expected.json", filter=anonymous)


if __name__ == "__main__":
    main()
