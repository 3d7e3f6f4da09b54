"""Running a transformer on ONNX Runtime."""

import hashlib
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexers.base.background import in_background
from indexers.base.errors import NotewatchError
from indexers.models.derived_files import derived_file, discard_if_damaged
from indexers.models.embedder import Vector
from indexers.models.hub import ModelFiles
from indexers.models.tokenizer import load_tokenizer
from indexers.models.word_vectors import INPUT, WordVectors

_ASSEMBLY_VERSION = 1  # raise it when `assemble` would give other numbers


def import_onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
    import onnxruntime

    return onnxruntime


class Transformer:
    """Runs one text at a time on the calling thread.

    Side by side, single texts are faster than padded batches, need little memory, and give a
    vector that does not depend on its neighbours, which a quantised batch does.
    """

    def __init__(self, files: ModelFiles, model_cache_dir: Path) -> None:
        """A model that has no ONNX file is assembled once, in `model_cache_dir`."""
        onnxruntime = import_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_cpu_mem_arena = False
        options.enable_mem_pattern = False  # it would keep a plan for every length of text
        self.identity, graph = _content_hash(files.weights), files.weights
        try:
            if graph.suffix != ".onnx":
                self.identity += f"-{_ASSEMBLY_VERSION}"
                graph = derived_file(
                    model_cache_dir / self.identity / "graph.onnx", "assemble", str(graph)
                )
            pieces = model_cache_dir / f"{self.identity}-pieces"
            tokenizer = in_background(load_tokenizer, files.tokenizer, pieces)
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            self.tokenizer = tokenizer.result()
        except Exception as error:
            if any(map(discard_if_damaged, (files.weights, files.tokenizer))):
                raise NotewatchError(
                    f"The model in {files.folder} was damaged, and is downloaded again."
                ) from error
            raise NotewatchError(
                f"The model in {files.folder} cannot be loaded: {error}."
            ) from error
        self._graph = graph
        self._inputs = {entry.name: entry.shape for entry in self._session.get_inputs()}
        self._words = WordVectors(graph, self._inputs[INPUT][-1]) if INPUT in self._inputs else None
        self._output = [self._session.get_outputs()[0].name]

    def word_table(self, model_cache_dir: Path) -> NDArray[np.int8]:
        """It is read whole: a mapped file that is later cut short would end this process."""
        file = model_cache_dir / f"{self.identity}-words" / "table.npy"
        derived_file(file, "word_table", str(self._graph), self.tokenizer.size)
        return np.asarray(np.load(file))

    def run(self, ids: list[int], type_ids: list[int] | None = None) -> Vector:
        tokens = np.array([ids], dtype=np.int64)
        known: dict[str, Any] = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.array([type_ids]) if type_ids else np.zeros_like(tokens),
            INPUT: self._words and self._words.of(ids)[None],
        }
        output: Vector = self._session.run(self._output, {n: known[n] for n in self._inputs})[0][0]
        return output


def _content_hash(file: Path) -> str:
    if re.fullmatch("[0-9a-f]{64}", name := file.resolve().name):  # the hub's cache has done it
        return name[:16]
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:16]
