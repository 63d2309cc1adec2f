import os
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

from apps.accounts.sign_in import acting_user
from apps.datasets.clip_data import medium_of
from apps.jobs import lifecycle
from apps.jobs.foreground import run_in_foreground
from apps.recognition.judging import NO_RATE, judge_each
from apps.recognition.library.exports import playlists, table_file
from apps.recognition.library.tables import draft_library, holds_several
from apps.recognition.models import LibraryRow, TrainedModel
from apps.recognition.predicting import checked_dances
from apps.recognition.reports import track_files
from apps.recognition.versions import find_model, starter_for
from dancesite import command
from workers.errors import InputError, naming
from workers.music.judging import clock
from workers.music.track_lists import title_of, tracks_of

Judged = tuple[Path, dict[str, Any]]


@dataclass
class Judge:
    user: User
    model: TrainedModel | None
    fps: float | None
    dances: list[str]
    output: Path | None
    failures: list[str] = field(default_factory=list)
    exports: list[tuple[str, bytes]] = field(default_factory=list)

    def __call__(self, path: Path) -> Iterator[Judged]:
        try:
            with naming(str(path)):
                yield from self.folder(path) if is_folder(path) else self.file(path)
        except InputError as error:
            self.failures.append(str(error))

    def file(self, file: Path) -> Iterator[Judged]:
        with command.progress_bar(f"Reading {file.name}") as progress:
            model = self.model or starter_for(self.user, medium_of(file, file.suffix))
            assert model.champion
            judgement, _ = judge_each(file, model.champion, {"fps": self.fps}, progress, self.dances)
        if self.output and (tracks := tracks_of(judgement.details)):
            files = track_files(tracks, self.from_output(file))
            self.exports += [(f"{file.stem}.{form}", content) for form, content in files.items()]
        yield file, asdict(judgement)

    def folder(self, folder: Path) -> Iterator[Judged]:
        """As a library that lasts only this long, so that every core takes a share of the files."""
        whole = Path(os.path.abspath(folder))  # noqa: PTH100 (resolving a link would change the folder's name)

        def file_of(row: LibraryRow) -> Path:
            return folder / row.path.partition("/")[2] if folder.is_dir() else folder.parent / row.path

        library = draft_library(self.user, self.model, self.fps, self.dances, local_path=str(whole))
        try:
            run_in_foreground(library)
            for row in library.rows.iterator():
                if row.judgement:
                    yield file_of(row), row.judgement
                else:
                    self.failures.append(f"{file_of(row)}: {row.message}")
            if self.output:
                content, name = table_file(library)
                lists = (
                    playlists(library, lambda row: self.from_output(file_of(row))) if library.is_music else {}
                )
                self.exports += [(name, content), *lists.items()]
        finally:
            lifecycle.delete(library)

    def from_output(self, file: Path) -> str:
        assert self.output
        return Path(os.path.relpath(file.parent.resolve() / file.name, self.output.resolve())).as_posix()


def is_folder(path: Path) -> bool:
    if not path.is_file():
        if not path.is_dir():
            raise InputError("There is no such file.")
        return True
    with path.open("rb") as file:
        return holds_several(file)


class Command(command.Command):
    help = "Name the style of a dance, or the dance that fits some music. Nothing is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a file, a folder or a ZIP")
        parser.add_argument("--model", metavar="NAME", help="default: the starter model that suits each file")
        parser.add_argument("--fps", type=float, help="frames a second, in place of what the files say")
        parser.add_argument("--dances", default="", metavar="A,B", help="listen only for these dances")
        parser.add_argument(
            "--output",
            type=Path,
            metavar="FOLDER",
            help="write a folder's table and playlists there, or a recording's track list and cue sheet",
        )
        parser.add_argument("--user", help="default: the first administrator")
        parser.add_argument("--json", action="store_true", help="one line of JSON for each file")

    def handle(self, files: list[Path], fps: float | None, output: Path | None, **options: Any) -> None:
        user = acting_user(options["user"])
        model = find_model(user, options["model"]) if options["model"] else None
        judge = Judge(user, model, fps, checked_dances(user, model, [options["dances"]]), output)
        if output:
            output.mkdir(parents=True, exist_ok=True)
        for path in files:
            for file, judgement in judge(path):
                if options["json"]:
                    self.print_json({"file": str(file), **judgement})
                else:
                    self.stdout.write("\n".join(lines_about(file, judgement)))
        if output:
            for name, content in judge.exports:
                self.stderr.write(f"Wrote {write_new(output / name, content)}", style_func=str)
        if judge.failures:
            raise InputError("\n".join(judge.failures).replace(NO_RATE, f"{NO_RATE[:-1]} with --fps."))


def lines_about(file: Path, judgement: dict[str, Any]) -> list[str]:
    if dancers := judgement["details"].get("dancers"):
        return [f"{file}, person {number}: {dancer['message']}" for number, dancer in enumerate(dancers, 1)]
    tracks = judgement["details"].get("tracks", [])
    return [
        f"{file}: {judgement['message']}",
        *(f"  {clock(each['start']):>7}  {title_of(each)}" for each in tracks),
    ]


def write_new(path: Path, content: bytes) -> Path:
    """Under a numbered name if there is a file of this one: it may be a playlist that the user made."""
    free, number = path, 1
    while free.exists():
        free = path.with_stem(f"{path.stem} {(number := number + 1)}")
    with free.open("xb") as file:
        file.write(content)
    return free
