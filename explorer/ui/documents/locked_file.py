"""A file in the application data directory that one window at a time may own."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile

from explorer.files.atomic import remove_file


class LockedFile:
    """Only one thread at a time may call it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # a window may stay open for any length of time

    @property
    def modification_time(self) -> datetime:
        return datetime.fromtimestamp(_get_timestamp(self.path))

    def claim(self) -> bool:
        """Take the lock. Return False only if a running process holds it."""
        if self._lock.isLocked() or self._lock.tryLock(0):
            return True
        # `tryLock` trusts the lock file's content, so it never takes over one that is empty or
        # names another host. Removal instead tests the operating system's lock on that file.
        if self._lock.removeStaleLockFile() and self._lock.tryLock(0):
            return True
        # On a full or read-only disk no lock can be created, but `path` can still be read.
        return self._lock.error() != QLockFile.LockError.LockFailedError

    def claim_existing(self) -> bool:
        """Take the lock, unless its owner has just removed the file."""
        if self.claim() and self.path.exists():
            return True
        self.release()
        return False

    def release(self) -> None:
        self._lock.unlock()

    def prepare_write(self) -> None:
        """Create the directory and take the lock. The write itself reports any failure."""
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        self.claim()

    def remove(self) -> None:
        if self.path.exists():
            remove_file(self.path)
        self.release()


def list_newest_first(directory: Path, pattern: str) -> list[Path]:
    return sorted(directory.glob(pattern), key=_get_timestamp, reverse=True)


def _get_timestamp(path: Path) -> float:
    """Return the modification time of `path`, or 0 if another window has just removed it."""
    try:
        return path.stat().st_mtime
    except OSError:
        return 0.0
