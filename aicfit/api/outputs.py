"""Files that aicfit writes: checked before the work starts, and written whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, BinaryIO

from aicfit.api.keywords import Path
from aicfit.errors import AicfitError, require

if TYPE_CHECKING:
    from aicfit.report.plots.figure import Plot


def require_writable(*outputs: Path | None, plot: Path | None = None, inputs: Iterable[Path] = ()) -> None:
    """Refuses, before any work is done, files that cannot be written or that would replace an input or each other.

    `inputs` may hold "-", for a file that is redirected to standard input.
    """
    if plot is not None:
        _plot_format(plot)
    inputs = [os.fspath(path) for path in inputs]
    seen = set()
    for path in (_name(output) for output in (*outputs, plot) if output is not None):
        real = os.path.realpath(os.path.expanduser(path))
        _require_file(path, real)
        if real in seen or any(_is_same_file(real, source) for source in inputs):
            raise AicfitError("This command also reads or writes that file.", "Choose another name.", path)
        seen.add(real)


def write_whole(path: Path, content: bytes, inputs: Iterable[str] = ()) -> None:
    with writing_whole(path, inputs) as file:
        file.write(content)


@contextmanager
def writing_whole(path: Path, inputs: Iterable[str] = ()) -> Iterator[BinaryIO]:
    require_writable(_name(path), inputs=inputs)
    real = os.path.realpath(os.path.expanduser(path))
    draft = os.path.join(os.path.dirname(real), f".aicfit-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(real, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, real)
    except OSError as error:
        raise AicfitError(f"The file cannot be written: {error.strerror}.", "", _name(path)) from None
    finally:
        with suppress(OSError):
            os.remove(draft)


def saved_figure(figure: "Plot", path: Path | None, inputs: Iterable[str] = ()) -> "Plot":
    """Writes the figure, if there is a path, in the format that its name asks for."""
    if path is not None:
        write_whole(path, figure.rendered(_plot_format(path)), inputs)
    return figure


def _name(path: Path) -> str:
    require(isinstance(path, str | os.PathLike) and "\0" not in str(path), f"{path!r} is not the name of a file.")
    return os.fspath(path)


def _plot_format(path: Path) -> str:
    suffix = os.path.splitext(_name(path))[1].lower()
    if suffix not in (".png", ".svg", ".pdf"):
        raise AicfitError("A plot is PNG, SVG or PDF.", "End the name in .png, .svg or .pdf.", _name(path))
    return suffix[1:]


def _require_file(path: str, real: str) -> None:
    folder, exists = os.path.dirname(real), os.path.exists(real)
    if path == "-" or path.endswith(os.sep) or (exists and not os.path.isfile(real)):
        raise AicfitError("This is not the name of a regular file.", "Name the file to write.", path)
    if not os.path.isdir(folder):
        raise AicfitError("Its folder does not exist.", "Create the folder, or choose another.", path)
    if not os.access(folder, os.W_OK) or (exists and not os.access(real, os.W_OK)):
        raise AicfitError("There is no permission to write it.", "Choose another place.", path)


def _is_same_file(path: str, source: str) -> bool:
    try:
        return os.path.samestat(os.stat(path), os.stat(0 if source == "-" else os.path.expanduser(source)))
    except (OSError, ValueError):
        return False
