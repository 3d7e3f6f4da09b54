"""Making a quantised ONNX graph from the safetensors of a BERT-like model, without PyTorch.

It runs in a worker, once for each model. The graph takes one text at a time, so has no mask.
"""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from indexers.base.worker import serve
from indexers.models.hub import can_assemble, has_outliers
from indexers.models.word_vectors import INPUT, row_type

Array = NDArray[Any]
_FUSED = "com.microsoft"
_WEIGHT_RANGE = 63  # with all eight bits, sums overflow on processors that lack VNNI
_ROWS = 10_000  # of word vectors, quantised at a time
# Parts of MPNet's tensor names, and what BERT calls them.
_MPNET_NAMES = {
    "attention.attn.q": "attention.self.query",
    "attention.attn.k": "attention.self.key",
    "attention.attn.v": "attention.self.value",
    "attention.attn.o": "attention.output.dense",
    "attention.LayerNorm": "attention.output.LayerNorm",
}
_TOKEN_TYPES = "embeddings.token_type_embeddings.weight"  # which MPNet lacks
_DISTANCE_BIAS = "encoder.relative_attention_bias.weight"  # which only MPNet has


def _quantise(matrix: Array, axis: int, limit: int) -> tuple[Array, Array]:
    scales = np.maximum(np.abs(matrix).max(axis=axis, keepdims=True), 1e-12) / limit
    return np.rint(matrix / scales).astype(np.int8), scales.astype(np.float32)


def _bert_name(name: str) -> str:
    for own, usual in _MPNET_NAMES.items():
        name = name.replace(own, usual)
    return re.sub(r"^(bert|roberta|mpnet)\.", "", name)


def _distance_buckets(offsets: Array) -> Array:
    """MPNet's 16 buckets in each direction: one for each distance below 8, then ever wider."""
    distances = np.abs(offsets)
    far = 8 + (2 * np.log2(np.maximum(distances, 8) / 8)).astype(np.int64)
    return np.where(distances < 8, distances, np.minimum(far, 15)) + np.where(offsets > 0, 16, 0)


class _Builder:
    def __init__(self, weights: Path) -> None:
        self.config = json.loads((weights.parent / "config.json").read_bytes())
        if not can_assemble(self.config):
            raise ValueError(f"a model of type {self.config.get('model_type')} needs an ONNX file")
        self._weights = weights
        names = self._open().keys()
        self.names = {_bert_name(name): name for name in names}
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        # It is filled in place, since each of the helpers would copy all the weights.
        self.model = onnx.ModelProto(opset_import=opsets, ir_version=8, graph={"name": "bert"})

    def _open(self) -> Any:
        """For each tensor anew, or the mapped file would soon be resident as a whole."""
        return safe_open(self._weights, "numpy")

    def tensor(self, name: str) -> Array:
        return np.asarray(self._open().get_tensor(self.names[name]), np.float32)

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names, nodes, constants = [], self.model.graph.node, self.model.graph.initializer
        for value in inputs:
            if not isinstance(value, str):
                constants.append(numpy_helper.from_array(value, f"c{len(constants)}"))
                value = constants[-1].name
            names.append(value)
        nodes.append(helper.make_node(kind, names, [f"n{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def dense(self, x: str, name: str) -> str:
        weights, scales = _quantise(self.tensor(f"{name}.weight").T, 0, _WEIGHT_RANGE)
        bias = self.tensor(f"{name}.bias")
        if not has_outliers(self.config):
            return self.op("DynamicQuantizeMatMul", x, weights, scales[0], "", bias, domain=_FUSED)
        peaks = self.op("ReduceMax", self.op("Abs", x), axes=[-1])  # by token
        scaled = self.op("Div", x, peaks)
        product = self.op("DynamicQuantizeMatMul", scaled, weights, scales[0], domain=_FUSED)
        return self.op("Add", self.op("Mul", product, peaks), bias)

    def exact_dense(self, x: str, name: str) -> str:
        return self.op("Gemm", x, self.tensor(f"{name}.weight").T, self.tensor(f"{name}.bias"))

    def add_and_norm(self, x: str, skip: str, name: str) -> str:
        gain, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        epsilon = self.config["layer_norm_eps"]
        return self.op(
            "SkipLayerNormalization", x, skip, gain, bias, epsilon=epsilon, domain=_FUSED
        )

    def write_word_vectors(self, target: Path) -> None:
        table = self._open().get_slice(self.names["embeddings.word_embeddings.weight"])
        count, width = table.get_shape()
        with target.open("wb") as file:
            for start in range(0, count, _ROWS):
                part = np.asarray(table[start : min(start + _ROWS, count)], np.float32)
                rows = np.empty(len(part), row_type(width))
                rows["values"], rows["scale"] = _quantise(part, 1, 127)
                file.write(rows.tobytes())

    def embeddings(self, length: str) -> str:
        first = 0 if self.config["model_type"] == "bert" else 2  # RoBERTa counts after its padding
        places = self.tensor("embeddings.position_embeddings.weight")[first:]
        rest = self.op("Slice", places, np.array([0]), length)
        if _TOKEN_TYPES in self.names:
            kinds = self.op("Gather", self.tensor(_TOKEN_TYPES), "token_type_ids")
            rest = self.op("Add", kinds, rest)
        return self.add_and_norm(INPUT, rest, "embeddings.LayerNorm")

    def attention_bias(self, length: str) -> str:
        """What each head adds for the distance between two tokens."""
        limit = self.config["max_position_embeddings"]
        buckets = _distance_buckets(np.arange(-limit, limit))
        by_offset = self.tensor(_DISTANCE_BIAS)[buckets].T[None]
        keys = self.op("Slice", np.arange(limit), np.array([0]), length)
        offsets = self.op("Sub", keys, self.op("Unsqueeze", keys, np.array([1])))
        return self.op("Gather", by_offset, self.op("Add", offsets, np.array(limit)), axis=2)

    def layer(self, x: str, name: str, attention_bias: str) -> str:
        parts = [self.dense(x, f"{name}.attention.self.{p}") for p in ("query", "key", "value")]
        if attention_bias:
            parts += ["", "", attention_bias]
        heads = self.config["num_attention_heads"]
        attended = self.op("MultiHeadAttention", *parts, num_heads=heads, domain=_FUSED)
        attended = self.dense(attended, f"{name}.attention.output.dense")
        x = self.add_and_norm(attended, x, f"{name}.attention.output.LayerNorm")
        wide = self.op("Gelu", self.dense(x, f"{name}.intermediate.dense"), domain=_FUSED)
        return self.add_and_norm(
            self.dense(wide, f"{name}.output.dense"), x, f"{name}.output.LayerNorm"
        )


def assemble(weights: Path, target: Path) -> None:
    builder = _Builder(weights)
    builder.write_word_vectors(target.with_name(INPUT))
    length = builder.op("Shape", "token_type_ids", start=1)
    x = builder.embeddings(length)
    attention_bias = builder.attention_bias(length) if _DISTANCE_BIAS in builder.names else ""
    for number in range(builder.config["num_hidden_layers"]):
        x = builder.layer(x, f"encoder.layer.{number}", attention_bias)
    if "classifier.weight" in builder.names:  # a reranker
        first = builder.op("Gather", x, np.array(0), axis=1)
        x = builder.exact_dense(
            builder.op("Tanh", builder.exact_dense(first, "pooler.dense")), "classifier"
        )
    width = builder.config["hidden_size"]
    inputs = [
        helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, [1, "length", width]),
        helper.make_tensor_value_info("token_type_ids", TensorProto.INT64, [1, "length"]),
    ]
    builder.model.graph.input.extend(inputs)
    builder.model.graph.output.append(helper.make_tensor_value_info(x, TensorProto.FLOAT, None))
    onnx.save_model(builder.model, target)


if __name__ == "__main__":
    serve(tuple[str, str], lambda paths: assemble(Path(paths[0]), Path(paths[1])))
