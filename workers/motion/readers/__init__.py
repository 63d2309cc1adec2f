"""One module per format, each with `read(path, corrections, progress) -> list[Capture]`."""
