"""Naming the argument at fault when a program calls a command wrongly."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from tamperlab.errors import InputError
from tamperlab.models.options import CallOptions

P = ParamSpec("P")
T = TypeVar("T")


def names_bad_arguments(command: Callable[P, T]) -> Callable[P, T]:
    """Types are checked only after a failure, so a value that works, such as a NumPy integer, is taken."""

    @functools.wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return command(*args, **kwargs)
        except (FileExistsError, NotADirectoryError) as error:
            raise InputError(f"{error.filename}: a file stands where this path needs a folder.") from error
        except (TypeError, AttributeError) as error:
            signature = inspect.signature(command)
            for name, value in signature.bind(*args, **kwargs).arguments.items():
                if not _fits(value, kind := signature.parameters[name].annotation):
                    wanted = inspect.formatannotation(kind)
                    raise InputError(f"`{name}` takes {wanted}, not {value!r:.80}.") from error
            raise

    return run


def _fits(value: object, kind: Any) -> bool:
    if kind == CallOptions | None:
        return isinstance(value, kind)
    try:
        TypeAdapter(kind, config=ConfigDict(strict=True)).validate_python(value)
    except ValidationError:
        return False
    return True
