"""Requests that wait, kept on disk: a wave can hold a gigabyte of them."""

import tempfile
from collections.abc import Iterator
from functools import cached_property
from typing import IO


class Spool:
    def __init__(self) -> None:
        self._places: dict[str, tuple[int, int]] = {}

    @cached_property
    def _file(self) -> IO[bytes]:
        return tempfile.TemporaryFile()

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[str]:
        """The keys, in an order that does not depend on which was asked first."""
        return iter(sorted(self._places))

    def __setitem__(self, key: str, record: bytes) -> None:
        self._places[key] = self._file.seek(0, 2), self._file.write(record)

    def __getitem__(self, key: str) -> bytes:
        start, size = self._places[key]
        self._file.seek(start)
        return self._file.read(size)

    def close(self) -> None:
        if self._places:
            self._file.close()
