"""`whyboard run` and `whyboard apply`, the report, and "Show the code"."""

import html
import io
import re

import pytest

from dashboard.cli import main
from engine.data.export import to_csv
from engine.registry import METHODS
from tests.contract import first_example, quick_options


def as_flags(options):
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        else:
            yield from [
                f"--{flag}",
                *map(str, value if isinstance(value, list | tuple) else [value]),
            ]


class Finished:
    def __init__(self, method, folder):
        self.method, self.folder, self.out = method, folder, folder / "out"
        self.files = [str(folder / file.name) for file in first_example(method).files()]
        for file in first_example(method).files():
            (folder / file.name).write_bytes(file.content)
        flags = as_flags(quick_options(method))
        assert main(["run", method, *self.files, "--out", str(self.out), *flags]) == 0
        self.report = (self.out / "report.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module", params=METHODS)
def finished(request, tmp_path_factory):
    return Finished(request.param, tmp_path_factory.mktemp(request.param))


def test_the_shown_code_gives_the_same_tables(finished, monkeypatch):
    script = html.unescape(
        re.search(r"<h2>The code</h2>\s*<pre>(.*)</pre>", finished.report, re.S)[1]
    )
    monkeypatch.chdir(finished.folder)
    names = {}
    exec(script, names)
    tables = {f"{name}.csv": to_csv(table) for name, table in names["outcome"].tables().items()}
    assert tables and tables == {p.name: p.read_bytes() for p in finished.out.glob("*.csv")}


def test_apply_answers_with_the_saved_model(finished, capsys):
    out = finished.folder / "answers.csv"
    model = str(finished.out / "model.safetensors")
    assert main(["apply", model, *finished.files, "--out", str(out)]) == 0
    rows = len(out.read_bytes().splitlines()) - 1
    assert rows > 0 and f"Wrote {rows:,} rows" in capsys.readouterr().out


def test_an_answer_reaches_a_terminal_that_lacks_its_letters(tmp_path, monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), "ascii")
    monkeypatch.setattr("sys.stdout", terminal)
    (tmp_path / "t.csv").write_text("größe,b\n" + "x,p\ny,q\nz,q\n" * 30, encoding="utf-8")
    assert main(["run", "discovery", str(tmp_path / "t.csv"), "--out", str(tmp_path / "o")]) == 0
    terminal.seek(0)
    assert r"gr\xf6\xdfe" in terminal.read()


def test_apply_will_not_overwrite_its_input(finished, capsys):
    model = str(finished.out / "model.safetensors")
    assert main(["apply", model, *finished.files, "--out", finished.files[0]]) == 2
    assert "would be overwritten" in capsys.readouterr().err


@pytest.mark.browser
def test_the_report_draws_its_figures_offline(finished, browser):
    with browser.new_context(offline=True) as context:
        page, trouble = context.new_page(), []
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("console", lambda line: line.type == "error" and trouble.append(line.text))
        page.on("request", lambda sent: sent.url.startswith("http") and trouble.append(sent.url))
        page.goto((finished.out / "report.html").as_uri())
        charts = finished.report.count('class="plotly-graph-div"')
        page.wait_for_function(f"document.querySelectorAll('.js-plotly-plot').length == {charts}")
        assert charts > 0 and page.locator(".answer").count() > 0
        assert all(word in page.inner_text("body") for word in ("Seed", "torch 2", "whyboard 0"))
        assert trouble == []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("run effect t.csv --out o", "There is no method 'effect'"),
        ("run effects missing.csv --out o", "missing.csv"),
        ("run effects t.csv", "--out"),
        ("run effects --out o", "either files or --example"),
        ("run effects t.csv --out t.csv", "must be a folder"),
        ("run effects t.csv --out o --treatment dose --outcome b", "'dose'"),
        ("run effects t.csv --out o --seed -3", "'seed' must be at least 0"),
        ("run effects t.csv --out o --colour red", "--colour"),
        ("run effects t.csv --out o --also nothing", "--also takes one of"),
        ("run", "method"),
        ("apply t.csv t.csv --out o", "not a Whyboard model file"),
        ("--port 0", "--port"),
        ("serve", "unrecognized arguments: serve"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(
    arguments, complaint, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("a,b\n0,1\n1,2\n")
    assert main(arguments.split()) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert complaint in line and [path.name for path in tmp_path.iterdir()] == ["t.csv"]


@pytest.mark.parametrize("name", METHODS)
def test_every_role_and_setting_has_a_flag(name, capsys):
    with pytest.raises(SystemExit):
        main(["run", name, "--help"])
    shown = capsys.readouterr().out
    for option in METHODS[name].roles_type.names() + METHODS[name].settings_type.names():
        assert f"--{option.replace('_', '-')}" in shown
