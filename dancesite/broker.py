"""The embedded broker: kombu's SQL transport on a SQLite file of its own."""

import math
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from kombu.transport import sqlalchemy
from sqlalchemy import event
from sqlalchemy.engine import Engine
from sqlalchemy.exc import IntegrityError


class Channel(sqlalchemy.Channel):
    delivered_at = -math.inf

    def _engine_from_config(self) -> Engine:
        engine = super()._engine_from_config()

        @event.listens_for(engine, "connect")
        def skip_syncing(connection: Any, _record: Any) -> None:
            connection.execute("PRAGMA synchronous=OFF")  # lost messages are sent again from the rows

        # kombu creates its tables unguarded, which fails when processes start together.
        with FileLock(Path(str(engine.url.database)).with_suffix(".lock")), engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            sqlalchemy.metadata.create_all(engine)
        return engine

    def _get_or_create(self, queue: str) -> Any:
        with suppress(IntegrityError):
            return super()._get_or_create(queue)
        self.session.rollback()  # another process declared the queue first
        return super()._get_or_create(queue)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        message = super()._get(queue)
        Channel.delivered_at = time.monotonic()
        # kombu only hides a delivered message, so the file would grow for ever.
        self.session.query(self.message_cls).filter_by(visible=False).delete()
        self.session.commit()
        return message


class Transport(sqlalchemy.Transport):
    Channel = Channel

    @property
    def polling_interval(self) -> float:  # type: ignore[override]
        """Eager while work is about, since a search waits here between its generations."""
        return 0.015 if time.monotonic() - Channel.delivered_at < 3 else 0.1
