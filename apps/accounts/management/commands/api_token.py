from argparse import ArgumentParser
from typing import Any

from rest_framework.authtoken.models import Token

from apps.accounts.sign_in import acting_user
from dancesite import command


class Command(command.Command):
    help = "Print a user's token for the REST API."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", nargs="?", help="default: the first administrator")

    def handle(self, user: str | None, **options: Any) -> None:
        token, _ = Token.objects.get_or_create(user=acting_user(user))
        self.stdout.write(token.key)
