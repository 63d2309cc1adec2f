from argparse import ArgumentParser
from typing import Any

from apps.accounts.sign_in import acting_user, sign_in_path, site_address
from dancesite import command


class Command(command.Command):
    help = "Print a link that signs a user in, once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", nargs="?", help="default: the first administrator")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, user: str | None, port: int, **options: Any) -> None:
        self.stdout.write(site_address(port) + sign_in_path(acting_user(user)))
