"""Finding a model's files: in a folder, in the local cache, or once from the hub."""

import os
from pathlib import Path

from indexers.errors import NotewatchError

_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


def weights_in(folder: Path) -> Path | None:
    found = (folder / name for name in _ONNX_FILES if (folder / name).is_file())
    return next(found, None) if (folder / "tokenizer.json").is_file() else None


def model_folder(name: str) -> Path:
    if name.startswith(("/", "~")):
        folder = Path(name).expanduser()
        if not weights_in(folder):
            raise NotewatchError(f"{folder} holds no tokenizer.json and model.onnx.")
        return folder
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    from huggingface_hub import try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, "tokenizer.json")
        if isinstance(cached, str) and weights_in(Path(cached).parent):
            return Path(cached).parent
        return _download(name)
    except NotewatchError:
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0][:200]
        raise NotewatchError(f"The model {name} cannot be downloaded: {cause}") from error


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, list_repo_files

    offered = list_repo_files(name)
    weights = next((file for file in _ONNX_FILES if file in offered), None)
    if not weights or "tokenizer.json" not in offered:
        raise NotewatchError(f"The model {name} has no tokenizer.json and ONNX file.")
    hf_hub_download(name, weights)
    # Last, because its presence is what marks the download as complete.
    return Path(hf_hub_download(name, "tokenizer.json")).parent
