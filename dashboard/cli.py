"""The `whyboard` command: serve the app, or run and apply a method without a browser."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import engine
from engine.core.errors import InputError

_DESCRIPTION = """Serve the Whyboard dashboard.

Without a browser:
  whyboard run METHOD FILE... --out FOLDER    a page's analysis: tables, model and report
  whyboard apply MODEL FILE... --out FILE     a saved model's answers for new data
Add --help to either for its options."""


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, like any other bad input."""

    def __init__(self, prog: str, description: str, **more: Any) -> None:
        # An abbreviation that works today would break when a setting is added.
        super().__init__(
            prog,
            description=description,
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            **more,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def main(arguments: Sequence[str] | None = None) -> int:
    given = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows cannot hold every name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        {"run": _run, "apply": _apply}.get(given[0] if given else "", _serve)(given)
    except (InputError, OSError) as error:
        print("whyboard:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _serve(arguments: list[str]) -> None:
    parser = Parser("whyboard", _DESCRIPTION)
    parser.add_argument("--port", type=int, default=8501, metavar="N", help="default: 8501")
    parser.add_argument(
        "--host", default="127.0.0.1", metavar="H", help="0.0.0.0 serves other machines too"
    )
    parser.add_argument("--workers", type=int, metavar="N", help="jobs that may run at once")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="send jobs to this Dask cluster")
    parser.add_argument("--version", action="version", version=engine.__version__)
    chosen = parser.parse_args(arguments)
    if not 0 < chosen.port < 2**16:
        parser.error("--port must be from 1 to 65535")
    if chosen.workers is not None and chosen.workers < 1:
        parser.error("--workers must be at least 1")

    from dashboard.server import serve

    serve(chosen.host, chosen.port, chosen.workers, chosen.scheduler)


def _run(arguments: list[str]) -> None:
    from dashboard import batch, flags
    from engine.registry import METHODS, find_method

    name = arguments[1] if arguments[1:] else ""
    if name == "" or name.startswith("-"):
        parser = Parser("whyboard run", "Name a method, then add --help to see its options.")
        parser.add_argument("method", choices=METHODS)
        parser.parse_args(arguments[1:2])
    method = find_method(name)
    parser = Parser(f"whyboard run {name}", f"{method.question}\nTakes: {method.takes}.")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--example", choices=method.examples, help="use an example, not files")
    parser.add_argument(
        "--also", action="append", default=[], metavar="NAME", help="add a slow check to the report"
    )
    if method.explains:
        parser.add_argument("--model", type=Path, metavar="MODEL", help="the model to explain")
    flags.add(parser, method, settings=True)
    chosen = parser.parse_intermixed_args(arguments[2:])
    if bool(chosen.files) == bool(chosen.example):
        parser.error("give either files or --example")
    batch.run(
        method,
        flags.files(chosen),
        flags.options(chosen),
        chosen.out,
        example=chosen.example,
        model=getattr(chosen, "model", None),
        also=chosen.also,
    )


def _apply(arguments: list[str]) -> None:
    from dashboard import batch, flags

    description = "A saved model's answers. Name the model, then add --help to see its options."
    parser = Parser("whyboard apply", description)
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a CSV to write")
    if arguments[1:] and not arguments[1].startswith("-"):
        flags.add(parser, batch.method_of(Path(arguments[1])), settings=False)
    chosen = parser.parse_intermixed_args(arguments[1:])
    batch.apply(chosen.model, flags.files(chosen), flags.options(chosen), chosen.out)


if __name__ == "__main__":
    sys.exit(main())
