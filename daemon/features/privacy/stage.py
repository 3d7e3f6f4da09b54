"""Reporting remembered protections, and ending one."""

from collections.abc import Callable
from typing import Any

from daemon.features.privacy.report import HeldFile, held_files, protection_warnings
from daemon.runtime.pipeline import Pipeline
from daemon.runtime.runtime import Runtime
from daemon.runtime.stage import Health, Stage
from daemon.settings.schedule import every
from indexers.base.errors import NotewatchError
from indexers.base.paths import vault_path
from indexers.privacy.policy import Policy
from indexers.privacy.protections import Protections
from indexers.vault.paths import fold, within

_FINGERPRINT_SECONDS = 3600


class PrivacyStage(Stage):
    name = "privacy"

    def __init__(
        self, runtime: Runtime, policy: Policy, protections: Protections, pipeline: Pipeline
    ) -> None:
        super().__init__(runtime)
        self._policy, self._protections, self._pipeline = policy, protections, pipeline

    def held(self) -> list[HeldFile]:
        self._pipeline.refresh_or_raise([""])
        return held_files(self._policy)

    def release(self, name: str) -> tuple[list[str], list[HeldFile]]:
        """Returns the files that it released, and those that something else still holds back."""
        before, path = self.held(), self._path(name)
        self._protections.release(path)
        self._pipeline.refresh_or_raise(["", path])
        self._protections.save()
        still = [file for file in held_files(self._policy) if within(file.path, path)]
        ended = {(f.path, f.audience, f.why) for f in before if within(f.path, path)}
        ended -= {(file.path, file.audience, file.why) for file in still}
        if still and not ended:
            raise NotewatchError(
                f"{still[0].path} stays held back. {still[0].why} Change that to release it."
            )
        return sorted({path for path, _, _ in ended}), still

    def work(self) -> None:
        """Saves the fingerprint by which the vault is recognised after a move."""
        self._runtime.paths.save_fingerprint()

    def jobs(self) -> dict[str, tuple[Any, Callable[[], object]]]:
        return {"fingerprint": (every(_FINGERPRINT_SECONDS), self.run_now)}

    def close(self) -> None:
        self.run_now()

    def problems(self) -> dict[str, str]:
        return protection_warnings(self._policy)

    def health(self) -> Health:
        health = self.report("`notewatch privacy` shows what is held back")
        health.problem = self._policy.moved or self._protections.problem
        return health

    def _path(self, name: str) -> str:
        path = vault_path(self._runtime.paths.vault, str(self._runtime.root / name)) or ""
        with self._protections.lock:
            known = [
                p for p, protection in self._protections.present.items() if protection.is_held_back
            ]
        if path in known:
            return path
        spellings = (fold(path), fold(f"{path}.md"))
        if found := next((other for other in known if fold(other) in spellings), None):
            return found
        if path and any(within(p, path) for p in known):
            return path
        raise NotewatchError(f"{name!r} is not held back. `notewatch privacy` lists what is.")
