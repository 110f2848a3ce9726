"""The errors that a user can act on."""


class TamperlabError(Exception):
    """Something stopped the job. The message names the cause and the cure."""


class InputError(TamperlabError):
    """A file, flag or setting is wrong. The message names the file and row where there is one."""
