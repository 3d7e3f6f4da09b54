"""Finding a model's files: in a folder, in the local cache, or once from the hub."""

import json
import os
import platform
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import simsimd

from indexers.base.errors import NotewatchError
from indexers.models.defaults import REVISIONS

_UNQUANTISED = ("onnx/model.onnx", "model.onnx")
_SAFETENSORS = "model.safetensors"
_DESCRIPTIONS = (
    *("config.json", "modules.json", "1_Pooling/config.json"),
    *("sentence_bert_config.json", "config_sentence_transformers.json"),
)
_NEEDED = "a tokenizer.json, and an ONNX or safetensors file"


class ModelFiles:
    def __init__(self, name: str) -> None:
        if name.startswith(("/", "~")):
            self.folder = Path(name).expanduser()
        else:
            self.folder = next(filter(_weights_in, _snapshots(name)), None) or _download(name)
        weights = _weights_in(self.folder)
        if not weights:
            raise NotewatchError(f"The model folder {self.folder} needs {_NEEDED}.")
        self.weights = weights
        self.tokenizer = self.folder / "tokenizer.json"

    def description(self, name: str) -> Any:
        """One of the JSON files beside the weights; empty if the model has none."""
        file = self.folder / name
        return json.loads(file.read_bytes()) if file.is_file() else {}


def can_assemble(config: dict[str, Any]) -> bool:
    """Whether `assemble` can make a graph of the model that this config.json describes."""
    return (
        config.get("model_type") in ("bert", "roberta", "xlm-roberta", "mpnet")
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def has_outliers(config: dict[str, Any]) -> bool:
    """Whether some tokens' activations dwarf the rest, so that each token needs its own scale.

    With the usual one scale for a whole text, MPNet's vectors have a cosine of 0.90 with the exact
    ones. With a scale for each token, it is 0.99.
    """
    return config.get("model_type") == "mpnet"


def _quantised_files() -> list[str]:
    """The names under which Transformers.js and Sentence Transformers publish them."""
    if platform.machine().lower() in ("arm64", "aarch64"):
        variants = ["qint8_arm64"]
    elif simsimd.get_capabilities()["ice"]:  # AVX-512 with VNNI, without which sums overflow
        variants = ["qint8_avx512_vnni", "quint8_avx2"]
    else:
        variants = ["quint8_avx2"]
    general = ["onnx/model_quantized.onnx", "model_quantized.onnx"]
    return general + [f"onnx/model_{variant}.onnx" for variant in variants]


def _weights_in(folder: Path) -> Path | None:
    files = (folder / name for name in (*_quantised_files(), *_UNQUANTISED, _SAFETENSORS))
    return next(filter(Path.is_file, files), None) if (folder / "tokenizer.json").exists() else None


def _hub_cache() -> Path:
    """Where huggingface_hub keeps files. Importing it to ask would take 0.2 s and 20 MB."""
    setting = os.environ.get
    home = setting("HF_HOME") or f"{setting('XDG_CACHE_HOME') or '~/.cache'}/huggingface"
    folder = setting("HF_HUB_CACHE") or setting("HUGGINGFACE_HUB_CACHE") or f"{home}/hub"
    return Path(os.path.expandvars(folder)).expanduser()


def _snapshots(name: str) -> Iterator[Path]:
    """A copy of another revision is used if it is there, so that its vectors stay valid."""
    repository = _hub_cache() / f"models--{name.replace('/', '--')}"
    if name in REVISIONS:
        yield repository / "snapshots" / REVISIONS[name]
    with suppress(OSError):
        yield repository / "snapshots" / (repository / "refs" / "main").read_text()


def _download(name: str) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    from huggingface_hub import hf_hub_download, list_repo_files

    revision = REVISIONS.get(name)

    def fetch(file: str) -> Path:
        return Path(hf_hub_download(name, file, revision=revision, cache_dir=_hub_cache()))

    try:
        available = list_repo_files(name, revision=revision)
        fetched = {file: fetch(file) for file in _DESCRIPTIONS if file in available}
        config = json.loads(fetched["config.json"].read_bytes()) if "config.json" in fetched else {}
        # An assembled graph is quantised, and so twice as fast as an unquantised one.
        assembled = [_SAFETENSORS] if can_assemble(config) else []
        published = [] if has_outliers(config) else _quantised_files()
        wanted = (*published, *assembled, *_UNQUANTISED)
        weights = next((file for file in wanted if file in available), None)
        if not weights or "tokenizer.json" not in available:
            raise ValueError("it needs a tokenizer.json, and an ONNX file unless it is like BERT")
        for file in (f"{weights}_data", weights):
            if file in available:
                fetch(file)
        # Last, because its presence is what marks the download as complete.
        return fetch("tokenizer.json").parent
    except Exception as error:
        cause = re.split(r"\.\s|\n", str(error))[0].rstrip(".")
        raise NotewatchError(f"The model {name} cannot be downloaded: {cause}.") from error
