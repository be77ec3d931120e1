"""Build the wheel and the sdist, and run the installed package outside the repository."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile

import psutil
import pytest

from tests.support.server import ROOT, find_free_port, run_process, run_server


@pytest.fixture(scope="module")
def distributions(tmp_path_factory):
    """Return (wheel, sdist), built from a copy of the project that contains a secrets file."""
    project_copy = tmp_path_factory.mktemp("build") / "project"
    shutil.copytree(
        ROOT,
        project_copy,
        ignore=shutil.ignore_patterns(".git*", ".venv", ".*_cache", "dist", "__pycache__"),
    )
    (project_copy / ".streamlit" / "secrets.toml").write_text("password = 'x'")
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation"],
        cwd=project_copy,
        check=True,
        capture_output=True,
    )
    return next(project_copy.glob("dist/*.whl")), next(project_copy.glob("dist/*.tar.gz"))


def test_distributions_contain_only_our_package_and_no_secrets(distributions):
    wheel, sdist = distributions
    with zipfile.ZipFile(wheel) as wheel_archive, tarfile.open(sdist) as sdist_archive:
        wheel_names, sdist_names = wheel_archive.namelist(), sdist_archive.getnames()
    assert {name.split("/")[0].split("-")[0] for name in wheel_names} == {"overfit_lab"}
    assert not [name for name in wheel_names + sdist_names if "secrets" in name]


def test_installed_command_serves_the_app_with_its_theme_and_datasets(
    distributions, tmp_path, open_page
):
    install_directory = tmp_path / "site"
    install_command = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        install_directory,
        distributions[0],
    ]
    subprocess.run(install_command, check=True, capture_output=True)
    popen_options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(install_directory)}}
    code = (
        "from overfit_lab import core; "
        "print(core.polynomial(core.PolynomialSettings()).best_degree)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True, **popen_options) == "6\n"
    )

    with run_server(
        "--server.baseUrlPath=lab",
        command=[shutil.which("overfit-lab", path=install_directory / "bin")],
        **popen_options,
    ) as server:
        tab = open_page(f"{server.url}/lab/your_data?table=auto").wait_for_text("Quinlan")
        background = tab.page.get_by_test_id("stApp").evaluate(
            "e => getComputedStyle(e).backgroundColor"
        )
        assert background == "rgb(251, 251, 249)"
        assert b"def compute_table_rows" in tab.download_file("Python script")
        tab.page.close()


def test_launcher_listens_on_loopback_by_default():
    env = {name: value for name, value in os.environ.items() if not name.startswith("STREAMLIT_")}
    port = find_free_port()
    command = [
        sys.executable,
        ROOT / "launcher.py",
        f"--server.port={port}",
        "--server.headless=true",
        "--browser.gatherUsageStats=false",
    ]
    with run_process(command, port, env=env) as server:
        listen_addresses = {
            c.laddr.ip
            for c in psutil.Process(server.process.pid).net_connections()
            if c.status == "LISTEN"
        }
    assert listen_addresses == {"127.0.0.1"}
