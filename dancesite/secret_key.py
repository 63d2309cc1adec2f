import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile


def stored_secret_key(path: Path) -> str:
    """The key in `path`, generated on first use and readable by its owner alone."""
    if not path.exists():
        with NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            # Linking never replaces, so processes that start together agree on one key.
            with suppress(FileExistsError):
                path.hardlink_to(draft.name)
    return path.read_text().strip()
