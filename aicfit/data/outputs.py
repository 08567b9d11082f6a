"""Files that aicfit writes: checked before the work starts, and written whole or not at all."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress

from aicfit.errors import AicfitError


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """`inputs` may hold "-", for a file that is redirected to standard input."""
    inputs, seen = list(inputs), set()
    for path in (output for output in outputs if output is not None):
        real = os.path.realpath(os.path.expanduser(path))
        folder = os.path.dirname(real)
        if os.path.isdir(real) or path == "-" or path.endswith(os.sep):
            raise AicfitError("This is not the name of a file.", "Name the file to write.", path)
        if not os.path.isdir(folder):
            raise AicfitError("Its folder does not exist.", "Create the folder, or choose another.", path)
        if not os.access(folder, os.W_OK) or (os.path.exists(real) and not os.access(real, os.W_OK)):
            raise AicfitError("There is no permission to write it.", "Choose another place.", path)
        if os.path.exists(real) and not os.path.isfile(real):
            raise AicfitError("This is not a regular file.", "Name the file to write.", path)
        if real in seen or any(_same_file(real, source) for source in inputs):
            raise AicfitError("This command also reads or writes that file.", "Choose another name.", path)
        seen.add(real)


def write_whole(path: str | os.PathLike[str], content: bytes, inputs: Iterable[str] = ()) -> None:
    path = os.fspath(path)
    check_outputs([path], inputs)
    real = os.path.realpath(os.path.expanduser(path))
    draft = os.path.join(os.path.dirname(real), f".aicfit-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(real, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, real)
    except OSError as error:
        raise AicfitError(f"The file cannot be written: {error.strerror}.", "", path) from None
    finally:
        with suppress(OSError):
            os.remove(draft)


def _same_file(path: str, source: str) -> bool:
    try:
        return os.path.samestat(os.stat(path), os.stat(0 if source == "-" else os.path.expanduser(source)))
    except OSError:
        return False
