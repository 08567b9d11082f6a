"""The entry point. It sets the process up before anything large is imported."""

import gc
import os
import sys
from typing import NoReturn


def main() -> NoReturn:
    # Blocks already run in parallel, and BLAS threads on top of that only contend.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    os.environ.pop("MPLBACKEND", None)  # a notebook names its own, which is not installed here, and files need none
    gc.set_threshold(1_000_000)  # imports and long tables make many objects and no garbage
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")  # arrays are short-lived, and a huge page can stall
    bytes(30 << 20)  # once glibc has freed a large block it keeps smaller ones for reuse, which spares page faults

    from aicfit.cli import app, terminal

    terminal.prepare_streams()
    # Everything is flushed, and tearing down numpy and Arrow takes a tenth of a small run.
    os._exit(app.run(sys.argv[1:]))
