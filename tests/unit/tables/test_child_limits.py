"""Test the limits on a child process. The child loads this file, so `core` is imported lazily."""

import time
from subprocess import CalledProcessError

import pytest

lazy from core.child_process import stream_from_child

MIB = 2**20


def allocate_memory(size_mib):
    blocks = [b"x" * MIB for _ in range(size_mib)]
    time.sleep(2)
    return len(blocks)


def consume_cpu(seconds):
    while time.process_time() < seconds:
        pass


def test_child_over_memory_limit_is_killed():
    assert list(stream_from_child(allocate_memory, 10, max_memory_bytes=100 * MIB)) == [10]
    with pytest.raises(CalledProcessError):
        list(stream_from_child(allocate_memory, 120, max_memory_bytes=100 * MIB))


def test_child_over_cpu_limit_is_killed():
    with pytest.raises(CalledProcessError):
        list(stream_from_child(consume_cpu, 20, max_cpu_seconds=0.1))
