"""Prepares .venv, then runs Whyboard or its tests.

python start.py [ARGUMENTS]        what `whyboard ARGUMENTS` does; with none, serves the app
python start.py test [ARGUMENTS]   the test suite; the arguments go to pytest
"""

# Any Python 3 must parse this file to be told that it is too old, hence the old syntax.
# ruff: noqa: UP032

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 11)
WINDOWS = os.name == "nt"
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
STAMP = VENV / "whyboard-installed.txt"
# Tests of one file share their fits, so a file stays on one worker.
PYTEST = ["-m", "pytest", "-n", "2", "--dist", "loadfile"]


def program(name: str) -> Path:  # Whyboard needs Python 3.11 or newer: try `python3 start.py`.
    """A program in .venv. Python 2 stops at the line above, and prints its comment."""
    return VENV / "Scripts" / (name + ".exe") if WINDOWS else VENV / "bin" / name


def require_new_python() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            "Whyboard needs Python {}.{} or newer, and this is Python {}.{}. Install a newer one "
            "from python.org, and run start.py with it.".format(
                *(OLDEST_PYTHON + tuple(sys.version_info[:2]))
            )
        )


def fingerprint() -> str:
    """Changes when the requirements do, or when the folder moves, which breaks an install."""
    digest = hashlib.sha256(os.fsencode(ROOT))
    for name in "requirements.txt", "pyproject.toml":
        digest.update((ROOT / name).read_bytes())
    return digest.hexdigest()


def is_installed() -> bool:
    has_programs = program("python").exists() and program("whyboard").exists()
    return has_programs and STAMP.exists() and STAMP.read_text() == fingerprint()


def has_working_venv() -> bool:
    check = "import pip, sys; sys.exit(sys.version_info < {})".format(OLDEST_PYTHON)
    try:
        return not subprocess.call([str(program("python")), "-c", check], stderr=subprocess.DEVNULL)
    except OSError:
        return False


def step(command: "list[str]", advice: str) -> None:
    """Run one step of the install, and stop with `advice` if it fails."""
    # Standard output is left to the command that the user asked for.
    with subprocess.Popen(command, cwd=ROOT, stdout=sys.stderr) as process:
        before = signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        failed = process.wait()
        signal.signal(signal.SIGTERM, before)
    if failed:
        sys.exit("\nWhyboard could not be installed; the cause is above. " + advice)


def install() -> None:
    print("Installing Whyboard into {}. This takes a few minutes.".format(VENV), file=sys.stderr)
    if not has_working_venv():
        # Only a folder that is a virtual environment may be emptied.
        clear = ["--clear"] if (VENV / "pyvenv.cfg").exists() else []
        step(
            [sys.executable, "-m", "venv", *clear, str(VENV)],
            "Check that you may write to this folder. On Debian and Ubuntu, install python3-venv.",
        )
    STAMP.unlink(missing_ok=True)
    step(
        [str(program("python")), "-m", "pip", "install", "-r", "requirements.txt"],
        "Check the network and the free disk space, then run start.py again. If a package has "
        "no build for this Python, delete .venv and use Python {}.{}.".format(*OLDEST_PYTHON),
    )
    STAMP.write_text(fingerprint())


def hand_over(command: "list[str]") -> int:
    """Become `command`, so that Ctrl-C and SIGTERM reach it."""
    os.environ["PATH"] = os.pathsep.join([str(program("python").parent), os.getenv("PATH", "")])
    if not WINDOWS:
        os.execv(command[0], command)
    # Windows cannot replace a process, but sends Ctrl-C to the child too.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


def main(arguments: "list[str]") -> int:
    require_new_python()
    if not is_installed():
        install()
    if arguments[:1] != ["test"]:
        return hand_over([str(program("whyboard")), *arguments])
    os.chdir(ROOT)
    # Two workers that each start a thread for every core only get in each other's way.
    for name in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS":
        os.environ.setdefault(name, "1")
    return hand_over([str(program("python")), *PYTEST, *arguments[1:]])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
