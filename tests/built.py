"""What `tests/run` has built, for the tests that use it from outside."""

import json
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
BINARY = Path(os.environ.get("GIGAPLATE", ROOT / "target/release/gigaplate"))


def native(verb, *arguments, **options):
    command = [BINARY, verb, *arguments, "--backend=cpu", "--json"]
    return json.loads(subprocess.check_output(command, **options))


def wait_for(what, holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < deadline, f"{what} never came"
        time.sleep(0.05)
    return found
