"""Reading and writing users' files."""

import errno
import math
import os
import secrets
from pathlib import Path

from neatfields.errors import InputError, SaveError

DRAFT_SUFFIX = ".draft"
_MOST_FROM_A_PIPE = 2**28


def read_bytes(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > most_bytes:
                raise InputError(f"{path} is too large: the limit is {most_bytes:,} bytes")
            return file.read(size or _MOST_FROM_A_PIPE)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None


def read_text(path: Path, most_bytes: int) -> str:
    try:
        return read_bytes(path, most_bytes).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: if it is text, save it as UTF-8") from None


def write_whole(path: Path, content: bytes, most_bytes: float = math.inf) -> None:
    """Replace a file in one step, so that a failed write leaves the old one."""
    if len(content) > most_bytes:
        raise SaveError(errno.EFBIG, f"over the limit of {most_bytes:,} bytes", str(path))
    draft = path.parent / f".{path.name}.{secrets.token_hex(4)}{DRAFT_SUFFIX}"
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise SaveError(error.errno, error.strerror, str(path)) from None
    finally:
        if draft.exists():
            draft.unlink()


def append(path: Path, content: bytes) -> None:
    try:
        with path.open("ab") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise SaveError(error.errno, error.strerror, str(path)) from None


def require_readable(path: object, version: int, newest: int) -> None:
    if version > newest:
        raise InputError(
            f"{path} has format version {version}, and this neatfields reads up to {newest}: "
            "upgrade neatfields"
        )
