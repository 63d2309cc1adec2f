from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import orjson

from apps.accounts.sign_in import acting_user
from apps.recognition import versions
from dancesite import command
from workers.cards import Card
from workers.model_files import STARTERS


class Command(command.Command):
    help = "Write a model's newest version as the starter model of its medium."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("model", help="the model's name")
        parser.add_argument(
            "--credit", action="append", default=[], help="a source of the data and its terms, for the card"
        )
        parser.add_argument("--limit", action="append", default=[], help="a further limit, for the card")
        parser.add_argument(
            "--into", type=Path, help="a folder; default: the method's own in the source tree"
        )
        parser.add_argument("--user", help="default: the first administrator")

    def handle(
        self, model: str, credit: list[str], limit: list[str], into: Path | None, **options: Any
    ) -> None:
        version = versions.find_model(acting_user(options["user"]), model).versions.latest("number")
        card = Card.from_json(version.card)
        card.credits.extend(credit)
        card.limits.extend(limit)
        shipped = STARTERS[version.model.medium]
        weights = into / shipped.name if into else shipped
        weights.parent.mkdir(parents=True, exist_ok=True)
        weights.write_bytes(version.weights)
        weights.with_suffix(".json").write_bytes(
            orjson.dumps(card, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
        )
        self.stdout.write(f"Wrote {version} to {weights}.")
