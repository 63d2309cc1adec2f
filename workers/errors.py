class InputError(Exception):
    """The user's file, dataset or option cannot be used.

    The message is shown as it is, so it is one sentence that names the place, the cause and the remedy.
    """
