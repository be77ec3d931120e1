"""Create or update `.venv` if necessary, then run a task in it.

python3 run.py [Streamlit's options]    the app
python3 run.py dev                      the app, reloading on save and showing tracebacks
python3 run.py test [pytest's options]  the quick tests, or with --all every one
python3 run.py benchmark [parts]        the benchmarks
python3 run.py lint                     ruff and mypy
"""

import ctypes
import os
import signal
import subprocess
import sys
import venv
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV_DIRECTORY = ROOT / ".venv"
PYTHON = VENV_DIRECTORY / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STOP_TIMEOUT_SECONDS = 5
DEVELOPMENT_OPTIONS = [
    "--server.fileWatcherType=auto",
    "--server.runOnSave=true",
    "--client.showErrorDetails=full",
]

# Each task: the dependency group that it needs, and its commands.
TASKS = {
    "dev": ("app", [["launcher.py", *DEVELOPMENT_OPTIONS]]),
    # xdist's default scheduler would give all the browser tests, which are adjacent, to one worker.
    "test": (
        "test",
        [["-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"]],
    ),
    "benchmark": ("benchmark", [["-m", "benchmarks"]]),
    "lint": (
        "lint",
        [["-m", "ruff", "check"], ["-m", "ruff", "format", "--check"], ["-m", "mypy"]],
    ),
}


def install_dependencies(group: str) -> None:
    """Install the app's requirements and dependency `group` into `.venv`, unless up to date."""
    import tomllib  # here, so that an older Python gets as far as the version message

    groups = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["dependency-groups"]
    requirements = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    requirements += groups.get(group, [])
    stamp_file = VENV_DIRECTORY / f"installed-{group}.txt"
    if (
        PYTHON.exists()
        and stamp_file.exists()
        and stamp_file.read_text("utf-8").splitlines() == requirements
    ):
        return
    print("Installing what Overfit Lab needs into .venv. This happens once.", flush=True)
    venv.create(VENV_DIRECTORY, with_pip=True, symlinks=os.name != "nt")
    run_python("-m", "pip", "install", "--quiet", *requirements)
    stamp_file.write_text("\n".join(requirements), "utf-8")


def run_python(*arguments: str) -> None:
    """Run `.venv`'s Python in a child that can't outlive this process. Exit if it fails."""

    def forward_interrupt(*_: object) -> None:
        child.send_signal(signal.SIGINT)  # on SIGTERM, pytest would leave its servers running
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, signal.default_int_handler)  # The child could inherit SIG_IGN.
    child = subprocess.Popen([PYTHON, *arguments], cwd=ROOT)
    try:
        signal.signal(signal.SIGTERM, forward_interrupt)
        bind_to_windows_job(child.pid)
        if status := child.wait():
            sys.exit(status)
    except KeyboardInterrupt:
        with suppress(subprocess.TimeoutExpired):
            child.wait(STOP_TIMEOUT_SECONDS)
        sys.exit(child.returncode != 0)
    finally:
        child.kill()


def bind_to_windows_job(pid: int) -> None:
    """End process `pid` with this one, through a job object. Windows sends no signal."""
    if sys.platform == "win32":
        kernel = ctypes.windll.kernel32
        job = kernel.CreateJobObjectW(None, None)
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION (class 9), of which only LimitFlags is set.
        limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()
        limits[4] = 0x2000 | 0x1000  # KILL_ON_JOB_CLOSE, and SILENT_BREAKAWAY_OK for the browser
        kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        child = kernel.OpenProcess(0x100 | 0x1, False, pid)  # SET_QUOTA and TERMINATE
        kernel.AssignProcessToJobObject(job, child)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 15):
        sys.exit("Overfit Lab needs Python 3.15 or later.")
    has_task_name = bool(arguments) and arguments[0] in TASKS
    group, commands = TASKS[arguments.pop(0)] if has_task_name else ("app", [["launcher.py"]])
    install_dependencies(group)
    for command in commands:
        run_python(*command, *arguments)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(sys.argv[1:])
