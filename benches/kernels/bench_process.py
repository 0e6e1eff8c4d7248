"""Runs our kernels by sending JSON requests to the Rust program `kernels/benches/speed`."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor


class BenchProcess:
    def __init__(self, command: list[str], folder: Path) -> None:
        self.folder = folder
        self.inputs: list[str] = []
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        self.machine = self.read_reply()

    def read_reply(self) -> dict[str, Any]:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            raise SystemExit("the Rust half of the benchmark has stopped")
        reply: dict[str, Any] = json.loads(line)
        return reply

    def load(self, arrays: list[Tensor]) -> None:
        self.inputs = [str(self.folder / f"input-{index}") for index in range(len(arrays))]
        for path, array in zip(self.inputs, arrays, strict=True):
            array.cpu().numpy().tofile(path)

    def run(self, kernel: dict[str, Any], on: str, call: bool) -> tuple[dict[str, Any], Tensor]:
        """The times in seconds, and the result with every word taken as a float."""
        output = str(self.folder / "output")
        request = dict(kernel=kernel, on=on, call=call, inputs=self.inputs, output=output)
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return self.read_reply(), torch.as_tensor(np.fromfile(output, np.float32))

    def close(self) -> None:
        self.process.communicate()
