"""Which files are downloaded, from a loopback server that plays the hub."""

import hashlib
import json
import os
import subprocess
import sys

import pytest

from indexers.models.defaults import MULTILINGUAL, REVISIONS
from tests.support.loopback import LoopbackServer, QuietHandler

VARIANTS = [
    f"onnx/model_{name}.onnx" for name in ("qint8_arm64", "qint8_avx512_vnni", "quint8_avx2")
]
REVISION = REVISIONS[MULTILINGUAL]


class Hub(QuietHandler):
    def do_GET(self):
        if f"/tree/{REVISION}" in self.path:
            rows = [{"type": "file", "path": p, "size": 1, "oid": "0"} for p in self.server.files]
            return self.send_body(200, {}, json.dumps(rows).encode())
        content = self.server.files.get(self.path.partition(f"/resolve/{REVISION}/")[2])
        if content is None:
            return self.send_body(404, {}, b"")
        headers = {"ETag": hashlib.sha256(content).hexdigest(), "X-Repo-Commit": REVISION}
        return self.send_body(200, headers, content)

    do_HEAD = do_GET


@pytest.mark.parametrize(
    ("machine", "has_vnni", "kind", "variants", "expected"),
    [
        ("arm64", False, "bert", VARIANTS, "model_qint8_arm64.onnx"),
        ("x86_64", True, "bert", VARIANTS, "model_qint8_avx512_vnni.onnx"),
        ("x86_64", False, "bert", VARIANTS, "model_quint8_avx2.onnx"),
        ("x86_64", False, "xlm-roberta", VARIANTS[:2], "model.safetensors"),
        ("x86_64", True, "mpnet", VARIANTS, "model.safetensors"),
        ("x86_64", False, "distilbert", [], "model.onnx"),
    ],
)
def test_the_fastest_weights_are_downloaded_once_from_the_pinned_revision(
    tmp_path, machine, has_vnni, kind, variants, expected
):
    script = f"""
import platform, simsimd, sys
from indexers.models.hub import ModelFiles
platform.machine, simsimd.get_capabilities = lambda: {machine!r}, lambda: {{"ice": {has_vnni}}}
print(ModelFiles({MULTILINGUAL!r}).weights.name, "huggingface_hub" in sys.modules)
"""
    names = ["tokenizer.json", "model.safetensors", "onnx/model.onnx", *variants]
    with LoopbackServer(Hub) as hub:
        hub.files = {name: name.encode() for name in names}
        hub.files["config.json"] = json.dumps({"model_type": kind, "hidden_act": "gelu"}).encode()
        env = os.environ | {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path / "hub")}
        runs = [subprocess.check_output([sys.executable, "-c", script], env=env) for _ in range(2)]
    assert [run.decode().split() for run in runs] == [[expected, "True"], [expected, "False"]]
    assert len(list(tmp_path.glob("hub/*/blobs/" + "?" * 64))) == 3
