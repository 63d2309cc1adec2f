from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """The user's file, dataset or option cannot be used.

    The message is shown as it is, so it is one sentence that names the place, the cause and the remedy.
    """


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Put the name of a file or clip before the message of an `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
