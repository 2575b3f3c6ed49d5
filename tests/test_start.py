"""start.py, in a project whose pip, pytest and `whyboard` only say how they were run."""

import ast
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
posix_only = pytest.mark.skipif(os.name == "nt", reason="The stand-ins are POSIX scripts.")

PIP = """
import pathlib, sys
print("pip", *sys.argv[1:])
sys.exit("no such package" if "absent" in pathlib.Path("requirements.txt").read_text() else 0)
"""
WHYBOARD = """#!/bin/sh
echo "whyboard $* in $(pwd -P)"
[ "$1" = wait ] && exec sleep 60
exit 7
"""


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "My Projects" / "wörk"
    venv.create(folder / ".venv", symlinks=True)
    shutil.copy(ROOT / "start.py", folder)
    for name in "requirements.txt", "pyproject.toml":
        (folder / name).write_text("")
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder / ".venv"}))
    (packages / "pip").mkdir()
    (packages / "pip" / "__main__.py").write_text(PIP)
    (packages / "pytest.py").write_text("import os, sys; print(os.getcwd(), *sys.argv[1:])")
    (folder / ".venv/bin/whyboard").write_text(WHYBOARD)
    (folder / ".venv/bin/whyboard").chmod(0o755)
    return folder


def start(project, *arguments):
    command = [sys.executable, project / "start.py", *arguments]
    return subprocess.run(command, cwd=project.parent, capture_output=True, text=True, timeout=60)


def load(path):
    spec = importlib.util.spec_from_file_location("start", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@posix_only
def test_it_installs_once_and_again_when_the_requirements_change(project):
    assert "pip install -r requirements.txt" in start(project).stderr
    assert start(project).stderr == ""
    (project / "requirements.txt").write_text("numpy")
    assert "pip install" in start(project).stderr


@posix_only
def test_arguments_folder_and_exit_status_are_whyboards(project):
    done = start(project, "--port", "9000")
    assert (done.stdout, done.returncode) == (f"whyboard --port 9000 in {project.parent}\n", 7)


@posix_only
def test_the_tests_run_in_the_project_with_the_users_arguments_last(project):
    output = start(project, "test", "-n", "0").stdout
    assert output.startswith(f"{project} -n 2") and output.endswith(" -n 0\n")


@posix_only
def test_a_failed_install_is_explained_and_tried_again(project):
    (project / "requirements.txt").write_text("absent")
    for _ in range(2):
        done = start(project)
        assert (done.returncode, done.stdout) == (1, "")
        assert "no such package" in done.stderr and "could not be installed" in done.stderr
        assert "Traceback" not in done.stderr


@posix_only
def test_sigterm_reaches_the_server(project):
    command = [sys.executable, project / "start.py", "wait"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline().startswith("whyboard wait")
        process.terminate()
        # The pipe closes only when no process that holds it is left.
        assert process.communicate(timeout=20)[0] == ""
    assert process.returncode == -signal.SIGTERM


@posix_only
def test_an_environment_whose_python_is_gone_is_made_anew(project, monkeypatch):
    (project / ".venv/bin/python").unlink()
    module, commands = load(project / "start.py"), []
    monkeypatch.setattr(module, "step", lambda command, advice: commands.append(command[1:4]))
    module.install()
    assert commands == [["-m", "venv", "--clear"], ["-m", "pip", "install"]]


def test_windows_programs_are_found_under_scripts():
    module = load(ROOT / "start.py")
    module.WINDOWS = True
    assert module.program("python") == ROOT / ".venv" / "Scripts" / "python.exe"


def test_an_old_python_can_parse_it_and_is_told_what_it_needs(tmp_path, monkeypatch):
    ast.parse((ROOT / "start.py").read_text(), feature_version=(3, 5))
    module = load(shutil.copy(ROOT / "start.py", tmp_path))
    with monkeypatch.context() as patch, pytest.raises(SystemExit) as stop:
        patch.setattr(sys, "version_info", (3, 8, 10))
        module.main([])
    assert "needs Python 3.11 or newer, and this is Python 3.8" in str(stop.value)


def test_every_dependency_has_a_pin_within_its_range():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if line[:1].isalpha())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for text in project["dependencies"] + project["optional-dependencies"]["cluster"]:
        wanted = Requirement(text)
        assert pins[wanted.name] in wanted.specifier
