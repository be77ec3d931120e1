"""A real PostgreSQL server on 127.0.0.1, with a temporary data directory."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from .server import find_free_port, wait_until

# PostgreSQL refuses to run as root.
POPEN_USER_OPTIONS = {"user": "postgres"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}


class PostgresServer:
    def __init__(self, bin_directory, data_directory):
        self._bin_directory, self._data_directory = bin_directory, data_directory
        self._port = str(find_free_port())
        self.url = f"postgresql+psycopg://lab@127.0.0.1:{self._port}/postgres"
        initdb_arguments = "-D", data_directory, "-U", "lab", "-A", "trust", "-N"
        assert self._start_program("initdb", *initdb_arguments).wait() == 0

    def _start_program(self, program, *arguments):
        output_options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(
            [self._bin_directory / program, *arguments],
            cwd="/",
            **output_options,
            **POPEN_USER_OPTIONS,
        )

    def start(self):
        address_arguments = "-h", "127.0.0.1", "-p", self._port
        self._process = self._start_program(
            "postgres", "-D", self._data_directory, "-k", "", *address_arguments
        )
        wait_until(
            lambda: self._start_program("pg_isready", "-U", "lab", *address_arguments).wait() == 0
        )

    def stop(self):
        self._process.send_signal(signal.SIGINT)
        self._process.wait(60)


@contextmanager
def run_postgres():
    candidates = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    if not (initdb := next(filter(None, candidates), None)):
        pytest.skip("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory() as data_directory:
        if POPEN_USER_OPTIONS:
            shutil.chown(data_directory, **POPEN_USER_OPTIONS)
        (server := PostgresServer(Path(initdb).resolve().parent, data_directory)).start()
        try:
            yield server
        finally:
            server.stop()
