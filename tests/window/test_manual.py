"""The commands of the README and the manual, typed in one folder in the order of reading."""

import os
import re
import subprocess

import numpy as np
import pytest
from built import BINARY, ROOT

PAGES = ["README.md", *re.findall(r"^\| \[.*\]\((.*)\)", (ROOT / "README.md").read_text(), re.M)]
# These are the tests themselves, or steps of them, or need a GPU.
ELSEWHERE = (
    *("tests/", "source tests/", "python3 -m tests.", "cargo test", "cargo build", "web/build"),
    *("cargo install", "pip ", "sbatch", "python3 -m benches."),
)
BUILT = {
    r"cargo run --release -p \S+ --example (\S+) --": rf"{BINARY.parent}/examples/\1",
    r"cargo run --release( --)?": "gigaplate",
}


def commands():
    for page in PAGES:
        for block in re.findall(r"^```sh\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S):
            for line in block.splitlines():
                yield page, re.sub(r"\s+# .*", "", line)


@pytest.mark.full
def test_the_commands_of_the_manual_run(tmp_path, open_window):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    np.save(tmp_path / "in.npy", np.fft.rfft(np.arange(101.0)).astype(np.complex64))
    np.save(tmp_path / "grid.npy", np.eye(4, 6, dtype=np.float32))
    model = re.search(r"^```toml\n(.*?)^```", (ROOT / "docs/language.md").read_text(), re.M | re.S)
    (tmp_path / "infection.toml").write_text(model[1])
    environment = {**os.environ, "PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    verbs = re.findall(r"^  ([a-z]+) ", subprocess.check_output([BINARY, "-h"], text=True), re.M)
    ran = 0
    for page, line in commands():
        if line.startswith(ELSEWHERE):
            continue
        for pattern, replacement in BUILT.items():
            line = re.sub(pattern, replacement, line)
        program, *words = line.split()
        if program == "gigaplate" and not set(words[:1]) & set(verbs):
            open_window(*words, min_lit=0.005).process.kill()
        else:
            done = subprocess.run(
                line, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, f"{page}: {line}\n{done.stderr}"
        ran += 1
    assert ran > 20
