"""Keeps compiled models from one process to the next, in a folder for each."""

import fcntl
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

MOST_BYTES = 1 << 30

_CHECKSUM = "checksum"


def digest(ingredients: Iterable[str | Path]) -> str:
    """Hashes texts, and the contents of files."""
    whole = hashlib.sha256()
    for item in ingredients:
        contents = item.read_bytes() if isinstance(item, Path) else os.fsencode(item)
        whole.update(hashlib.sha256(contents).digest())
    return whole.hexdigest()


def _private_root() -> Path | None:
    """Gives the cache's folder, unless it cannot be written or belongs to someone else."""
    with suppress(OSError, RuntimeError):
        base = Path(os.environ.get("XDG_CACHE_HOME", ""))
        root = (base if base.is_absolute() else Path.home() / ".cache") / "snncc/models"
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The files are code that this process will run.
        if root.stat().st_uid == os.geteuid():
            root.chmod(0o700)
            (root / ".lock").touch()
            with (root / ".lock").open("r+") as lock:
                fcntl.flock(lock, fcntl.LOCK_SH)  # Some network file systems have no locks.
            return root
    return None


def _checksum_of(folder: Path) -> bytes:
    return digest(sorted(path for path in folder.iterdir() if path.name != _CHECKSUM)).encode()


def _is_whole(folder: Path) -> bool:
    # Loading a library that has been cut short would end the process.
    with suppress(OSError):
        return (folder / _CHECKSUM).read_bytes() == _checksum_of(folder)
    return False


def _add(folder: Path, fill: Callable[[Path], object]) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent) as name:
        draft = Path(name) / "draft"
        draft.mkdir(mode=0o700)
        fill(draft)
        (draft / _CHECKSUM).write_bytes(_checksum_of(draft))
        # Another process may have finished the same entry meanwhile, and either copy will do.
        if folder.exists() and not _is_whole(folder):
            shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            draft.rename(folder)


def _trim(root: Path) -> None:
    """Deletes the entries that were used longest ago, until the rest fit."""
    folders = [path for path in root.iterdir() if path.is_dir()]
    total = 0
    for folder in sorted(folders, key=lambda path: path.stat().st_mtime_ns, reverse=True):
        total += sum(path.stat().st_size for path in folder.rglob("*"))
        if total > MOST_BYTES:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def entry(key: str, fill: Callable[[Path], object]) -> Iterator[Path]:
    """Gives the folder for a key, which lasts until the block ends. `fill` writes a new one."""
    root = _private_root()
    if root is None:
        with tempfile.TemporaryDirectory(prefix="snncc-") as name:
            fill(Path(name))
            yield Path(name)
        return

    folder = root / key
    with (root / ".lock").open("r+") as lock:
        # Users of the cache share the lock, and trimming is left to one who finds itself alone.
        fcntl.flock(lock, fcntl.LOCK_SH)
        if not _is_whole(folder):
            _add(folder, fill)
        os.utime(folder)
        yield folder
        with suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _trim(root)
