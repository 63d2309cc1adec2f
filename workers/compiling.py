"""Lets a caller that must not wait for Numba, such as the web process, ask for a reader's plain path."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

may_compile = ContextVar("may_compile", default=True)


@contextmanager
def without_compiling() -> Iterator[None]:
    token = may_compile.set(False)
    try:
        yield
    finally:
        may_compile.reset(token)
