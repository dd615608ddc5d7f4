"""The two faults that are the input's, not the program's."""


class InputError(ValueError):
    """A table, folder or setting that the user must mend before anything can run."""


class ScanRejected(Exception):
    """One scan cannot be used. The reason is recorded and the other subjects go on."""
