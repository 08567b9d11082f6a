"""The entry point, and the one place where errors become messages and exit codes."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

from aicfit import __version__
from aicfit.errors import AicfitError, printable

COMMANDS = ("select", "variables", "check", "predict", "invert", "simulate")
BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141

ABOUT = """Which polynomial degree, or which predictors, do your data support?

\b
Examples:
  aicfit select data.csv
  aicfit simulate data | aicfit select
  aicfit select --help
"""


def main() -> NoReturn:
    # Blocks already run in parallel, and BLAS threads on top of that only contend.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    code = run(sys.argv[1:])
    if code == PIPE_CLOSED or "distributed" not in sys.modules:
        os._exit(code)  # everything is flushed, and tearing down numpy and Arrow takes a tenth of a small run
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    try:
        try:
            return _invoke(arguments)
        finally:
            sys.stdout.flush()
    except AicfitError as error:
        return _fail(printable(f"{error.place}: {error.message}" if error.place else error.message), error.hint)
    except BrokenPipeError:
        return PIPE_CLOSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        return _fail("There is not enough memory.", "Use fewer groups or predictors, or a lower --max-degree.")
    except OSError as error:
        return _fail(f"{error.strerror or error}.", "")


def _invoke(arguments: Sequence[str]) -> int:
    import typer

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    app = typer.Typer(add_completion=False, context_settings={"help_option_names": ["-h", "--help"]})

    @app.callback(help=ABOUT, invoke_without_command=True)
    def top(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
        if version:
            print(f"aicfit {__version__}")
            raise typer.Exit

    # Building a command's options takes time, so only the one that is asked for is built.
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        command = getattr(import_module(f"aicfit.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    root = typer.main.get_command(app)
    try:
        with root.make_context("aicfit", list(arguments) or ["--help"]) as context:
            return int(root.invoke(context) or 0)
    except typer.Exit as done:
        return done.exit_code if arguments else BAD_INPUT
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", "aicfit")
        return _fail(printable(error.format_message()), f"See {path} --help.")


def _fail(message: str, hint: str) -> int:
    print(f"error: {message}" + (f"\n  {printable(hint)}" if hint else ""), file=sys.stderr, flush=True)
    return BAD_INPUT
