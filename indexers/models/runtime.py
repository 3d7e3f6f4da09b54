"""Running a transformer on ONNX Runtime."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from indexers.models.embedder import Vector


class Transformer:
    """Runs one text at a time on the calling thread.

    Side by side, single texts are faster than padded batches, need little memory, and give a
    vector that does not depend on its neighbours, which a quantised batch does.
    """

    def __init__(self, weights: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_cpu_mem_arena = False
        options.enable_mem_pattern = False  # it would keep a plan for every length of text
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._output = [self._session.get_outputs()[0].name]

    def run(self, ids: list[int], type_ids: list[int] | None = None) -> Vector:
        tokens = np.array([ids], dtype=np.int64)
        known: dict[str, Any] = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.array([type_ids]) if type_ids else np.zeros_like(tokens),
        }
        output: Vector = self._session.run(self._output, {n: known[n] for n in self._inputs})[0][0]
        return output
