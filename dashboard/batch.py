"""A page's analysis with a progress bar in place of a browser."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from tqdm import tqdm

from dashboard.report import report_html, report_sections
from engine import running
from engine.core.errors import InputError, listing
from engine.core.home import write_atomically
from engine.core.outcome import Outcome
from engine.core.progress import Progress, steady
from engine.data.export import safe_file_name, to_csv
from engine.data.files import DataFile
from engine.jobs.run import Run
from engine.registry import Method


def run(
    method: Method,
    files: list[DataFile],
    options: dict[str, Any],
    out: Path,
    *,
    example: str | None = None,
    model: Path | None = None,
    also: Sequence[str] = (),
) -> None:
    """Write the tables, the model and the report into the folder `out`."""
    if example is not None:
        chosen = method.examples[example]
        files, options = chosen.files(), {**chosen.roles, **chosen.settings, **options}
    extras = method.module("analysis").FOLLOW_UPS
    for name in also:
        if name not in extras:
            raise InputError(f"--also takes one of {listing(extras)}, but was given '{name}'.")
    if out.exists() and not out.is_dir():
        raise InputError(f"--out must be a folder, but '{out}' is a file.")
    model_file = None if model is None else DataFile.of(model)
    record = Run.of(method.name, files, options, example=example, model=model_file)
    target = None if model_file is None else running.load(model_file)

    with _bar() as progress:
        outcome = running.analyse(method.name, files, model=target, progress=progress, **options)
    outputs = {safe_file_name(f"{n}.csv"): to_csv(t) for n, t in outcome.tables().items()}
    _keep_inputs([out / name for name in outputs], files)
    out.mkdir(parents=True, exist_ok=True)
    for name, content in outputs.items():
        write_atomically(out / name, content)
    outcome.model.save(out / "model.safetensors")
    follow_ups = {}
    for name in also:
        with _bar() as progress:
            follow_ups[name] = extras[name](outcome, progress)
    write_atomically(out / "report.html", report_html(record, outcome, follow_ups).encode())
    _print_answer(method, outcome)
    print(f"Wrote {', '.join(outputs)}, model.safetensors and report.html in {out}")


def apply(model: Path, files: list[DataFile], roles: dict[str, Any], out: Path) -> None:
    """Write a saved model's main table for `files` to the CSV file `out`."""
    if out.is_dir():
        raise InputError(f"--out must name a file, but '{out}' is a folder.")
    _keep_inputs([out], [*files, DataFile.of(model)])
    estimator = running.load(model)
    method = running.method_of(estimator)
    with _bar() as progress:
        outcome = running.analyse(method.name, files, model=estimator, progress=progress, **roles)
    table = next(iter(outcome.tables().values()))
    out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, to_csv(table))
    _print_answer(method, outcome)
    print(f"Wrote {len(table):,} rows to {out}")


def method_of(model: Path) -> Method:
    return running.method_of(DataFile.of(model))


def _keep_inputs(outputs: list[Path], files: list[DataFile]) -> None:
    for path in outputs:
        if path.is_file() and any(file.content == path.read_bytes() for file in files):
            raise InputError(f"'{path}' is an input, and would be overwritten. Change --out.")


def _print_answer(method: Method, outcome: Outcome) -> None:
    for section in report_sections(method.name, outcome, {}):
        if section.tone != "plain":
            blocks = MarkdownIt("commonmark", {"html": False}).parse(section.sentence)
            for block in filter(lambda block: block.children, blocks):
                pieces = (" " if "break" in t.type else t.content for t in block.children or ())
                print("".join(pieces).replace("\u2060", ""))


@contextmanager
def _bar() -> Iterator[Progress]:
    """Drawn only after a second, so that refused input gets its one line and nothing more."""
    shape = "{percentage:3.0f}% |{bar:24}| {elapsed} {desc}"
    with tqdm(total=1.0, bar_format=shape, delay=1.0, leave=False, miniters=0) as bar:

        def report(fraction: float, message: str) -> None:
            bar.set_description_str(message, refresh=False)
            bar.update(fraction - bar.n)

        yield steady(report)
