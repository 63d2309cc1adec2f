"""The `dancesite` command."""

import gc
import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    # Work is spread over processes, one to a core. Libraries read these when first imported.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = os.environ.get("DANCESITE_THREADS", "1")
    gc.set_threshold(50_000)  # at its default, a tenth of start-up goes on collecting what was just imported
    execute_from_command_line(["dancesite", *sys.argv[1:]])
