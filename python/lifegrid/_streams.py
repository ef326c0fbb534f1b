"""Files that the caller has opened."""

import io
import os
from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class Readable(Protocol):
    def read(self) -> str | bytes: ...


@runtime_checkable
class Writable(Protocol):
    def write(self, data: Any, /) -> object: ...


def name_of(file: object) -> str:
    name = getattr(file, "name", None)
    return os.fsdecode(name) if isinstance(name, str | bytes) and name else "the file"


def as_bytes(contents: str | bytes) -> bytes:
    if isinstance(contents, str):
        return contents.encode(errors="replace")
    if not isinstance(contents, bytes | bytearray | memoryview):
        raise TypeError(f"a pattern must be str or bytes, not {type(contents).__name__}")
    return bytes(contents)


def takes_text(file: Writable) -> bool:
    """Wrappers such as `tempfile`'s have no class that would tell."""
    try:
        file.write(b"")
    except TypeError:
        return True
    return False


def write_all(file: Writable, contents: str | bytes) -> None:
    if isinstance(file, io.RawIOBase) and isinstance(contents, bytes):
        # A file with no buffer may take only a part.
        rest = memoryview(contents)
        while rest:
            rest = rest[file.write(rest) or 0 :]
    else:
        file.write(contents)
