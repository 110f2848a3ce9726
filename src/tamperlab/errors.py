"""The errors that a user can act on."""

from numbers import Real


class TamperlabError(Exception):
    """Something stopped the job. The message names the cause and the cure."""


class InputError(TamperlabError):
    """A file, flag or setting is wrong. The message names the file and row where there is one."""


def check_number(flag: str, value: object, least: float, most: float, unit: str = "") -> None:
    """None passes. NaN does not."""
    if value is not None and not (isinstance(value, Real) and least <= float(value) <= most):
        raise InputError(f"{flag} must be from {least:g} to {f'{most:,g} {unit}'.strip()}, not {value!r}.")
