import json
import threading
from collections import Counter

import numpy as np
import pytest
from msgspec.structs import replace

from daemon.features.index.model_choice import ModelLoader
from indexers.models.defaults import EARLIER_MULTILINGUAL, ENGLISH, MULTILINGUAL
from indexers.models.embedder import ModelChoice
from indexers.models.hub import ModelFiles
from indexers.models.local import LocalEmbedder
from indexers.models.tokenizer import JsonTokenizer, SentencePieceTokenizer, load_tokenizer
from tests.support.openai_mock import OpenAiMock, Refusal
from tests.support.vault import eventually

SAFETENSORS = "sentence-transformers/all-MiniLM-L6-v2"
TEXT = "The cat sleeps on the sofa while the rain falls."


def cosine(a, b):
    return float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))


def model_in_use(vault):
    return next(c["state"] for c in vault.call("status")["components"] if c["name"] == "embedding")


def linked_copy(name, folder, leave_out=()):
    folder.mkdir()
    for file in ModelFiles(name).folder.iterdir():
        if file.name not in leave_out:
            (folder / file.name).symlink_to(file)
    return folder


def test_an_assembled_graph_agrees_with_the_published_one(tmp_path):
    from huggingface_hub import hf_hub_download

    folder = linked_copy(SAFETENSORS, tmp_path / "model", leave_out=["onnx", "model.safetensors"])
    (folder / "model.safetensors").symlink_to(hf_hub_download(SAFETENSORS, "model.safetensors"))
    ours, theirs = (LocalEmbedder(ModelChoice(name), tmp_path) for name in (str(folder), ENGLISH))
    assert cosine(ours.embed([TEXT])[0], theirs.embed([TEXT])[0]) > 0.98


def test_an_assembled_mpnet_agrees_with_the_exact_one(tmp_path):
    # The first values of its unit vector, in thousandths, by Transformers in float32.
    exact = [34, 40, -49, 9, -30, 1, 11, -60, 20, -19, 55, -24, 46, -95, 18, -37, 22, -5, -30, 3]
    model = LocalEmbedder(ModelChoice("sentence-transformers/all-mpnet-base-v2"), tmp_path)
    (vector,) = model.embed([f"{TEXT} " * 3])
    assert cosine(vector[: len(exact)], np.array(exact)) > 0.98


def test_a_folder_brings_its_own_pooling_and_prefixes(tmp_path):
    folder = linked_copy(ENGLISH, tmp_path / "model")
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    (folder / "config_sentence_transformers.json").write_text('{"prompts": {"query": "find: "}}')
    own = LocalEmbedder(ModelChoice(str(folder)), tmp_path)
    first, mean = (
        LocalEmbedder(ModelChoice(ENGLISH, pooling=p), tmp_path) for p in ("cls", "mean")
    )
    assert own.fingerprint == first.fingerprint != mean.fingerprint
    assert np.array_equal(own.embed_query(TEXT), first.embed([f"find: {TEXT}"])[0])


def test_a_cached_model_needs_no_network(vault):
    ModelFiles(ENGLISH)
    vault.write("a.md", TEXT)
    with OpenAiMock() as not_a_hub:
        done = vault.cli("sync", env={"HF_ENDPOINT": not_a_hub.url})
    assert done["complete"]


def test_a_portuguese_vault_gets_the_multilingual_model_and_keeps_it(vault):
    vault.write("gato.md", "O gato dorme no sofá enquanto a chuva cai, e não quer sair de casa.")
    vault.write("imposto.md", "A declaração do imposto deve ser entregue até o fim de abril.")
    with vault.opened():
        vault.sync()
        assert model_in_use(vault) == MULTILINGUAL
        assert vault.find("when are taxes due", "hybrid")[0] == "imposto.md"
        for number in range(25):
            vault.write(f"{number}.md", TEXT)
    with vault.opened():
        vault.sync()
        assert model_in_use(vault) == MULTILINGUAL
        assert f"config set embedding.model {ENGLISH}" in vault.problems()[""]


def test_a_vault_keeps_the_multilingual_model_that_it_was_embedded_with(open_vault):
    settings = open_vault.app.embedding.settings
    settings = replace(settings, embedding=replace(settings.embedding, languages=["portuguese"]))

    def chosen(*used):
        record = {"local": {name: ModelChoice(name) for name in used}}
        open_vault.app.records.write("embedding models", record)
        loader = ModelLoader(open_vault.app.records, None, None, {})
        return loader.choose(settings, Counter()).model

    assert chosen(EARLIER_MULTILINGUAL) == EARLIER_MULTILINGUAL
    assert chosen(ENGLISH) == chosen(EARLIER_MULTILINGUAL, MULTILINGUAL) == MULTILINGUAL


def test_the_converted_tokenizer_gives_the_same_tokens_as_the_published_one(tmp_path):
    file = ModelFiles(MULTILINGUAL).tokenizer
    converted, published = load_tokenizer(file, tmp_path / "pieces"), JsonTokenizer(file)
    assert isinstance(converted, SentencePieceTokenizer) and converted.size == published.size
    for text in ("", TEXT, "A decisão\n\nﬁnal  é ２", "我们讨论了数据库。", "Häuser 😀 𓀀 привет"):
        assert converted.encode(text) == published.encode(text)


def test_old_vectors_answer_until_the_new_model_is_done(vault):
    vault.write("cat.md", TEXT)
    vault.write("tax.md", "The return is due in April.")
    with vault.opened():
        vault.sync()
    release = threading.Event()

    class Slow(OpenAiMock):
        def reply_to(self, request):
            if "sofa" in str(request.body):
                release.wait(60)
            return super().reply_to(request)

    with Slow() as api:
        use_endpoint(vault, api)
        with vault.opened() as app:
            eventually(lambda: len(app.index.search.vectors) == 2)
            assert vault.find("feline", "semantic")[0] == "cat.md"
            assert not api.saw("feline")
            release.set()
            vault.sync()
            assert vault.find("sofa rain", "semantic")[0] == "cat.md"
            assert api.saw("sofa rain")
            app.saving.run_now()
    with vault.opened() as app:
        app.embedding.stop()
        assert all(name.startswith("remote:") for name in app.store.unclaimed)


def use_endpoint(vault, api):
    for key, value in {"base_url": api.url, "model": "remote", "provider": "openai"}.items():
        vault.set(f"embedding.{key}", value)


def test_an_endpoint_gets_batches_and_nothing_that_is_held_back(open_vault):
    for number in range(100):
        open_vault.write(f"{number}.md", f"topic{number} password: hunter2")
    open_vault.write("Diary/a.md", "confession")
    open_vault.set("llm.exclude", "Diary")
    with OpenAiMock(dimensions=2048) as api:
        use_endpoint(open_vault, api)
        open_vault.sync()
        assert len(api.requests) <= 6
        assert [open_vault.find("topic42", "semantic")[0] for _ in range(2)] == ["42.md"] * 2
        assert sum(request.body["input"] == ["topic42"] for request in api.requests) == 1
        assert open_vault.find("confession", "hybrid")[0] == "Diary/a.md"
        assert not api.saw("hunter2")
        assert not api.saw("a\\nconfession")


def test_keywords_answer_while_the_endpoint_fails(open_vault):
    open_vault.write("a.md", TEXT)
    with OpenAiMock() as api:
        use_endpoint(open_vault, api)
        open_vault.sync()
        api.script = [Refusal(503), Refusal(503)]
        found = open_vault.call("search", query="sofa")
        assert (found["mode"], found["results"][0]["path"]) == ("keyword", "a.md")
        assert "HTTP 503" in found["warnings"][0]
        open_vault.write("b.md", "Retried until it works.")
        open_vault.sync()


@pytest.mark.parametrize("missing", ["base_url", "model"])
def test_an_endpoint_is_not_called_until_it_is_fully_named(open_vault, missing, monkeypatch):
    open_vault.write("a.md", TEXT)
    with OpenAiMock() as api:
        monkeypatch.setenv("OPENAI_BASE_URL", api.url)
        given = {"base_url": api.url, "model": "remote", "provider": "openai"}
        for key in given.keys() - {missing}:
            open_vault.set(f"embedding.{key}", given[key])
        assert f"embedding.{missing} is set" in open_vault.call("sync")["waiting_on"][0]
        assert api.requests == []
