"""Checks that run in the daemon, whose rights, PATH and variables are not the terminal's."""

import os
import shutil
import time
from contextlib import suppress
from functools import partial

from daemon.api.registry import operation
from daemon.features.git.autocommit import AutocommitStage
from daemon.features.git.guards import why_off
from daemon.features.graph.mirror import check_neo4j
from daemon.features.index.embedding import EmbeddingStage
from daemon.features.index.store_stage import StoreStage
from daemon.features.llm.routes import configured_routes
from daemon.features.media.bucket import open_bucket
from daemon.features.search.reranking import RerankingStage
from daemon.features.status.live import StatusReporter
from daemon.features.status.report import Status, component_problems
from daemon.runtime.humanize import count, size
from daemon.runtime.pipeline import Pipeline
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import NotReady, describe_error
from daemon.settings.images import ImagesSettings
from daemon.settings.indexing import EmbeddingSettings
from daemon.settings.skills import SkillsSettings
from daemon.setup.doctor.findings import Finding, Off, run_check
from indexers.base.errors import NotewatchError
from indexers.base.platform import access_advice, watch_limit
from indexers.index.view import VaultView
from indexers.models.llm.checks import check_provider
from indexers.store.cache.shared import SharedCache
from indexers.vault.paths import is_note_path
from indexers.vault.text import read_bytes

_MIN_FREE_BYTES = 100_000_000
_SHOWN_MODELS, _SHOWN_FILES = 12, 3
_LOAD_SECONDS = 8


@operation("doctor", needs="nothing")
def doctor(
    runtime: Runtime,
    view: VaultView,
    pipeline: Pipeline,
    reporter: StatusReporter,
    saving: StoreStage,
    embedding: EmbeddingStage,
    reranking: RerankingStage,
    autocommit: AutocommitStage,
) -> dict[str, list[Finding]]:
    checks = {
        "vault": partial(_vault, runtime, view, pipeline),
        "watcher": partial(_watcher, runtime),
        "disk": partial(_disk, runtime),
        "store": partial(_store, saving),
        "embedding": partial(_embedding, embedding),
        "deep search": partial(_deep_search, runtime, reranking),
        "git": partial(_git, runtime, autocommit),
        "neo4j": partial(_neo4j, runtime),
        "llm": partial(_llm, runtime),
        "redis": partial(_redis, runtime),
        "storage": partial(_storage, runtime),
        "folders": partial(_folders, runtime),
        "drop folder": partial(_drop_folder, runtime),
    }
    findings = {name: run_check(name, check) for name, check in checks.items()}
    # A problem that a part reports in `status` is a failure too.
    status = reporter.status(view, "")
    findings["files"] = run_check("files", partial(_files, status))
    for part in status.components:
        name = "vault" if part.name == "notes" else part.name
        if part.problem and (name not in findings or findings[name].status != "failed"):
            where = f"{part.path}: " if part.path else ""
            findings[name] = Finding(name, "failed", where + part.problem)
    return {"checks": list(findings.values())}


def _vault(runtime: Runtime, view: VaultView, pipeline: Pipeline) -> str:
    root = runtime.root
    pipeline.refresh({""})
    paths = [note.path for note in view.notes() if is_note_path(note.path)]
    present = (path for path in pipeline.problem_paths() if os.path.exists(root / path))
    unreadable = [path for path in present if not os.access(root / path, os.R_OK)]
    try:
        os.listdir(root)
        for path in paths[:1]:
            read_bytes(root / path)
    except OSError as error:
        raise NotewatchError(
            f"{root} cannot be read: {error.strerror}. {access_advice()}"
        ) from None
    if unreadable:
        raise NotewatchError(f"{unreadable[0]} cannot be read. {access_advice()}")
    if runtime.settings.role == "primary" and not os.access(root, os.W_OK):
        raise NotewatchError(
            f"{root} cannot be written. {access_advice()} Or set role to secondary."
        )
    return f"{count(len(paths), 'note')} in {root}"


def _files(status: Status) -> str:
    of_components = component_problems(status.components)
    problems = [problem for problem in status.problems if problem not in of_components]
    if not problems:
        return "No file has a problem"
    lines = [f"{p.path}: {p.message}" if p.path else p.message for p in problems[:_SHOWN_FILES]]
    if len(problems) > _SHOWN_FILES:
        lines.append(f"`notewatch status` lists all {len(problems):,}.")
    raise NotewatchError(" ".join(lines))


def _watcher(runtime: Runtime) -> str:
    if runtime.settings.watch.poll:
        raise Off("The vault is polled, because watch.poll is set.")
    if not (limit := watch_limit()):
        return "File events, with no limit on folders"
    folders = sum(1 for _ in os.walk(runtime.root))
    if folders > limit:
        raise NotewatchError(
            f"The vault has {folders:,} folders, and Linux allows {limit:,} watches. "
            f"Run `sudo sysctl fs.inotify.max_user_watches={max(524_288, 2 * folders)}`."
        )
    return f"{count(folders, 'folder')}, of {limit:,} that can be watched"


def _disk(runtime: Runtime) -> str:
    free = {runtime.state: shutil.disk_usage(runtime.state).free}
    with suppress(OSError):  # the vault's own check says why
        free[runtime.root] = shutil.disk_usage(runtime.root).free
    folder = min(free, key=lambda folder: free[folder])
    if free[folder] < _MIN_FREE_BYTES:
        raise NotewatchError(f"Only {size(free[folder])} is free for {folder}. Make room.")
    return f"{size(free[folder])} free"


def _store(saving: StoreStage) -> str:
    with saving.paused():
        was_intact = saving.store.verify()
    if not saving.run_now():
        raise NotewatchError(saving.problem)
    return "Every row of the index reads back" if was_intact else "It was damaged, and is rebuilt"


def _embedding(stage: EmbeddingStage) -> str:
    if not stage.enabled:
        raise Off("Search is by keywords only. Set embedding.provider for search by meaning.")
    deadline = time.monotonic() + (_LOAD_SECONDS if stage.is_daemon else float("inf"))
    while stage.is_loading:
        if time.monotonic() > deadline:
            raise NotReady(
                "The model is being downloaded or loaded. Keyword search works meanwhile."
            )
        time.sleep(0.05)
    if stage.problem or not (model := stage.newest_model()):
        raise NotewatchError(stage.problem or "No model is loaded. See `notewatch logs`.")
    try:
        (vector,) = model.embed(["A test."])
    except Exception as error:
        raise NotewatchError(f"{describe_error(error)} Check the embedding settings.") from error
    return f"{stage.state()} gives {len(vector)} dimensions"


def _deep_search(runtime: Runtime, reranking: RerankingStage) -> str:
    chosen, default = runtime.settings.embedding, EmbeddingSettings()
    if (chosen.reranker, chosen.deep_model) == (default.reranker, default.deep_model):
        raise Off("Not tried, since the first deep search downloads its models.")
    reranking.load()
    return "Its models load"


def _git(runtime: Runtime, autocommit: AutocommitStage) -> str:
    if off := why_off(runtime.root, runtime.settings):
        wanted = runtime.settings.git
        if (wanted.push or wanted.pull) and runtime.settings.role == "primary":
            raise NotewatchError(f"git.push or git.pull is set, but git is off: {off}.")
        raise Off(f"No autocommits: {off}.")
    return autocommit.check()


def _neo4j(runtime: Runtime) -> str:
    settings = runtime.settings.neo4j
    if not settings.uri:
        raise Off("The embedded graph is used. Set neo4j.uri for a mirror.")
    return f"{check_neo4j(runtime.paths, settings)} at {settings.uri}"


def _llm(runtime: Runtime) -> str:
    checks = [check_provider(route) for route in configured_routes(runtime.settings.llm)]
    if not checks and runtime.settings.llm.fallback_provider != "none":
        raise NotewatchError("llm.fallback_provider is never used without llm.provider. Set that.")
    if not checks:
        raise Off("No entities are extracted. Set llm.provider to turn that on.")
    output = " ".join(check.message + _models(check.models) for check in checks)
    if not all(check.works for check in checks):
        raise NotewatchError(output)
    return output


def _models(names: list[str]) -> str:
    more = f" and {len(names) - _SHOWN_MODELS} more" if len(names) > _SHOWN_MODELS else ""
    return f" Models: {', '.join(names[:_SHOWN_MODELS])}{more}." if names else ""


def _redis(runtime: Runtime) -> str:
    settings = runtime.settings.cache
    if not settings.url:
        raise Off("Model answers are cached on this machine only.")
    SharedCache(settings.url, settings.namespace).ping()
    return "It answers"


def _storage(runtime: Runtime) -> str:
    settings = runtime.settings.storage
    if not (bucket := open_bucket(settings)):
        raise Off("Images are not uploaded. Set storage.endpoint for that.")
    bucket.ping()
    return f"{settings.endpoint} answers"


def _folders(runtime: Runtime) -> str:
    """Folders for new notes are made on first use, but a custom skills folder must exist."""
    settings = runtime.settings
    written = {
        "memories.folder": settings.memories.folder,
        "images.notes_folder": settings.images.notes_folder,
    }
    for key, name in written.items():
        wanted = runtime.root / name
        nearest = next(path for path in (wanted, *wanted.parents) if os.path.lexists(path))
        may_write = settings.role == "secondary" or os.access(nearest, os.W_OK)
        if not (nearest.is_dir() and may_write):
            raise NotewatchError(f"{nearest} is not a folder that can be written. Change {key}.")
    skills = runtime.root / settings.skills.folder
    if settings.skills.folder != SkillsSettings().folder and not skills.is_dir():
        raise NotewatchError(f"There is no folder {skills}. Make it, or change skills.folder.")
    return f"New notes go to {' and '.join(written.values())}"


def _drop_folder(runtime: Runtime) -> str:
    name = runtime.settings.images.drop_folder
    if not name or runtime.settings.role == "secondary":
        raise Off("No folder is watched for images on this machine.")
    if (folder := runtime.root / os.path.expanduser(name)).is_dir():
        return str(folder)
    if name == ImagesSettings().drop_folder:
        raise Off(f"Make the folder {name!r} in the vault to have images filed.")
    raise NotewatchError(f"There is no folder {folder}. Make it, or change images.drop_folder.")
