import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

import kiln

ROOT = Path(__file__).parents[2]
AXPY = (ROOT / "examples/axpy.c").read_text()

_cache = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
for _name in "KILN_DEVICE", "KILN_CHECK", "KILN_RTC":
    os.environ.pop(_name, None)
os.environ["KILN_CACHE_DIR"] = os.environ.get("KILN_TEST_CACHE", _cache.name)


def open_gpu():
    try:
        return kiln.Device("cuda")
    except (kiln.DeviceError, ValueError):
        pytest.skip("there is no NVIDIA GPU")


@pytest.fixture
def gpu():
    return open_gpu()


@pytest.fixture(params=["cpu", "checked", "cuda"])
def device(request):
    if request.param == "cuda":
        return open_gpu()
    return kiln.Device("cpu", rtc="tcc", check=request.param == "checked")


@pytest.fixture
def axpy(device):
    return kiln.Program(AXPY, device=device).kernel("axpy", a=0.5)


def cuda(source, device=None, **keywords):
    """The source's kernel `k`, for one thread."""
    device = device or kiln.Device("cpu", rtc="tcc")
    return kiln.Program(source, device=device, **keywords).kernel("k")[1, 1]


def python(script, *arguments, **environment):
    """What a new interpreter prints."""
    start = f"import kiln, numpy as np, os, sys, time\nAXPY = {AXPY!r}\n"
    command = [sys.executable, "-c", start + textwrap.dedent(script), *map(str, arguments)]
    done = subprocess.run(
        command, env={**os.environ, **environment}, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def pytest_terminal_summary(terminalreporter):
    counts = [len(terminalreporter.stats.get(k, ())) for k in ("passed", "failed", "skipped")]
    print("\n{} passed, {} failed, {} skipped".format(*counts))
