"""Write a file so that a failure leaves the old one whole."""

import errno
import os
import secrets
import shutil
from pathlib import Path


def write(path: Path, content: bytes, private: bool = False) -> None:
    """A private file can be read by its owner alone, from the moment that it exists."""
    target = path.expanduser().resolve()  # so that a link keeps pointing at the new file
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "the file is read-only")
        draft.touch(0o600 if private else 0o666)
        draft.write_bytes(content)
        if target.is_file() and not private:
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        advice = "Choose a file in a folder that exists and that you may write to."
        raise type(error)(f"Cannot write {path}: {error.strerror or error}. {advice}") from None
    finally:
        if os.path.exists(draft):
            draft.unlink()
