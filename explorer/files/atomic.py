"""Writing a file so that a crash or a full disk leaves the old one whole."""

import errno
import hashlib
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from explorer.text import InputError, Message

_RETRY_DELAYS_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6)


def retry_while_busy[Result](operation: Callable[[], Result]) -> Result:
    """Call `operation`, and retry it for about 2 s while another process has its file open.

    On Windows, virus scanners and sync clients briefly open every new file, which makes renaming,
    deleting or reading it fail with `PermissionError`. Network shares can report `EBUSY`.
    """
    for delay in _RETRY_DELAYS_SECONDS:
        try:
            return operation()
        except OSError as error:
            if not isinstance(error, PermissionError) and error.errno != errno.EBUSY:
                raise
        time.sleep(delay)
    return operation()


def remove_file(path: Path) -> None:
    """Delete `path` if it exists and can be deleted."""
    with suppress(OSError):
        retry_while_busy(path.unlink)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only once it is complete and on disk."""
    target = Path(os.path.realpath(path))  # a link stays a link
    draft = target.parent / f".{secrets.token_hex(6)}.part"
    try:
        # Renaming would get past a read-only mark.
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with draft.open("xb") as file:
            with suppress(OSError):  # there is no old file, or the disk keeps no permissions
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        retry_while_busy(lambda: draft.replace(target))
    except OSError as error:
        raise InputError(
            "{name} could not be written: {cause}", name=path.name, cause=_cause(error)
        ) from error
    finally:
        if os.path.lexists(draft):
            remove_file(draft)


def compute_digest(path: Path) -> str | None:
    """Return the SHA-256 of the file at `path`: None if it is missing, "" if it is unreadable.

    Modification times are no substitute: FAT rounds them to 2 s, and sync clients reset them.
    """
    try:
        if not path.is_file():
            return None
        with retry_while_busy(lambda: path.open("rb")) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def _cause(error: OSError) -> Message | str:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return Message("its folder does not exist.")
    if isinstance(error, IsADirectoryError):
        return Message("a folder has that name.")
    if isinstance(error, PermissionError):
        return Message("it or its folder is read-only, or another program has it open.")
    if error.errno == errno.ENOSPC:
        return Message("the disk is full.")
    return error.strerror or str(error)
