"""The commands together, and the one place where errors become messages and exit codes."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from aicfit import __version__
from aicfit.cli import terminal
from aicfit.cli.parameters import Command
from aicfit.errors import AicfitError
from aicfit.wording import naming_flags, option, printable

COMMANDS = ("select", "curves", "variables", "check", "predict", "invert", "export", "simulate")
COMPLETING = "_AICFIT_COMPLETE"  # which a shell sets to ask for completions
ERROR, INTERRUPTED, PIPE_CLOSED = 2, 130, 141

ABOUT = """Which polynomial degree, or which predictors, do your data support?

\b
Examples:
  aicfit select data.csv
  aicfit simulate data | aicfit select
  aicfit select --help
"""


def run(arguments: Sequence[str]) -> int:
    """The exit code. It is 1 only where a command says so: for a failed check, or a group with no fit."""
    with naming_flags():
        try:
            try:
                return _invoke(arguments)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            return PIPE_CLOSED
        except KeyboardInterrupt:
            return INTERRUPTED
        except BaseException as error:  # a library written in Rust reports its own faults outside Exception
            return _fail(_explained(error))


def _invoke(arguments: Sequence[str]) -> int:
    # Building a command's options takes time, so only the one that is asked for is built.
    root = typer.main.get_command(_app([name for name in arguments[:1] if name in COMMANDS] or COMMANDS))
    if COMPLETING in os.environ:
        with suppress(SystemExit):
            root.main([], "aicfit", COMPLETING)
        return 0
    try:
        with root.make_context("aicfit", list(arguments) or ["--help"]) as context:
            return int(root.invoke(context) or 0)
    except SystemExit as done:  # from --install-completion
        return ERROR if done.code else 0
    except typer.Exit as done:
        return done.exit_code if arguments else ERROR
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", "aicfit")
        raise AicfitError(error.format_message(), f"See {path} --help.") from None


def _app(commands: Sequence[str]) -> typer.Typer:
    app = typer.Typer(add_completion=len(commands) > 1, context_settings={"help_option_names": ["-h", "--help"]})

    @app.callback(help=ABOUT, invoke_without_command=True)
    def top(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
        if version:
            print(f"aicfit {__version__}")
            raise typer.Exit

    for name in commands:
        command = getattr(import_module(f"aicfit.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=Command)(command)
    return app


def _explained(error: BaseException) -> AicfitError:
    if isinstance(error, AicfitError):
        return error
    if isinstance(error, MemoryError):
        hint = f"Use fewer groups or predictors, or a lower {option('max_degree')}."
        return AicfitError("There is not enough memory.", hint)
    if isinstance(error, OSError):
        return AicfitError(f"{error.strerror or error}.", place=str(error.filename or ""))
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    fault = f"{type(error).__name__} in {os.path.basename(frame.filename)}, line {frame.lineno}: {error}"
    return AicfitError(f"aicfit {__version__} failed ({fault}).", "This is a fault in aicfit. Please report it.")


def _fail(error: AicfitError) -> int:
    terminal.say("error: " + printable(f"{error.place}: {error.message}" if error.place else error.message))
    if error.hint:
        terminal.say(f"  {printable(error.hint)}")
    return ERROR
