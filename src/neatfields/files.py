"""Reading and writing users' files."""

import os
import secrets
from pathlib import Path

from neatfields.errors import InputError, SaveError


def read_text(path: Path, most_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > most_bytes:
                raise InputError(f"{path} is too large: the limit is {most_bytes:,} bytes")
            return file.read(most_bytes).decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: if it is text, save it as UTF-8") from None


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that a failed write leaves the old one."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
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
