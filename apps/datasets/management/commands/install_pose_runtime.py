from typing import Any

from dancesite import command
from workers.motion.video.runtime import runtime_folder
from workers.motion.video.tracker import check_tracker


class Command(command.Command):
    help = (
        "Install what tracks poses in video now, and check that it runs. The first video does this otherwise."
    )
    migrates_first = False

    def handle(self, **options: Any) -> None:
        check_tracker()
        self.stdout.write(f"The pose tracker in {runtime_folder()} works.")
