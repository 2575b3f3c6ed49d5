"""Whyboard installed from a wheel and from a git URL, and used far from the checkout."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pandas as pd
import pytest

from engine import example_files
from engine.registry import METHODS
from tests.browser import ROOT, Tab, serve

PACKAGES = ("dashboard", "engine", "pages")
DARK_BACKGROUND = "rgb(16, 22, 29)"  # Streamlit's own is rgb(14, 17, 23).


def run(*command, cwd):
    environment = {**os.environ, "PYTHONPATH": ""}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_under(folder):
    paths = (path for package in PACKAGES for path in (folder / package).rglob("*"))
    return {p.relative_to(folder) for p in paths if p.is_file() and p.suffix != ".pyc"}


class Environment:
    """A new virtual environment that borrows this one's dependencies, but not its Whyboard."""

    def __init__(self, folder, requirement):
        venv.create(folder, symlinks=os.name != "nt")
        places = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
        self.packages, scripts = Path(places["purelib"]), places["scripts"]
        # A folder that a .pth file adds has its own .pth files ignored, the checkout's included.
        (self.packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
        python = shutil.which("python", path=scripts)
        find = "import importlib.util as util; print(util.find_spec('engine'))"
        assert run(python, "-c", find, cwd=folder).strip() == "None"
        offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
        run(python, "-m", "pip", "install", *offline, requirement, cwd=folder)
        self.whyboard = shutil.which("whyboard", path=scripts)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository, so that changes count before they are committed."""
    folder = tmp_path_factory.mktemp("repository")
    for name in (*PACKAGES, ".streamlit"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE", ".gitignore":
        shutil.copy(ROOT / name, folder)
    settings = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "All"]:
        run("git", *settings, *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def from_wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=repository)
    (wheel,) = folder.glob("*.whl")
    return Environment(folder / "env", wheel)


@pytest.fixture(scope="module")
def from_git(repository, tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("git"), f"git+{repository.as_uri()}")


@pytest.fixture(params=["from_wheel", "from_git"])
def installed(request):
    return request.getfixturevalue(request.param)


def test_every_file_is_installed_with_the_theme_and_the_licence(installed, repository):
    theme = Path("dashboard/.streamlit/config.toml")
    assert files_under(installed.packages) == files_under(repository) | {theme}
    assert list(installed.packages.glob("whyboard-*/licenses/LICENSE"))


def test_the_command_analyses_a_file_in_any_folder(installed, tmp_path):
    (example, *_) = METHODS["discovery"].examples
    (file,) = example_files("discovery", example)
    (tmp_path / file.name).write_bytes(file.content)
    run(installed.whyboard, "run", "discovery", file.name, "--out", "out", cwd=tmp_path)
    written = list((tmp_path / "out").iterdir())
    assert {".csv", ".html", ".safetensors"} <= {path.suffix for path in written}
    assert any(len(pd.read_csv(path)) for path in written if path.suffix == ".csv")


@pytest.mark.browser
def test_every_page_is_served_with_its_theme_example_and_lesson(from_wheel, browser, tmp_path):
    command = [from_wheel.whyboard, "--workers", "1"]
    environment = {"PYTHONPATH": "", "WHYBOARD_HOME": str(tmp_path / "home"), "WHYBOARD_DATA": ""}
    with serve(command=command, cwd=tmp_path, env=environment) as server:
        tab = Tab(browser, server.url, dark=True)
        colour = "app => getComputedStyle(app).backgroundColor"
        assert tab.page.get_by_test_id("stApp").evaluate(colour) == DARK_BACKGROUND
        assert all(method.question in tab.text for method in METHODS.values())
        for name, method in METHODS.items():
            assert method.title in tab.open(name).text
            assert tab.page.locator(".st-key-train button").is_enabled(), "The example is ready."
            assert "Where it fails" in tab.open(name, view="Lesson").text
        tab.close()
