"""Chooses the skills for a hook event, and caches vectors and manifests between events."""

import time
from threading import Lock

from daemon.features.skills.embeddings import SkillVectors
from daemon.features.skills.library import Library
from daemon.features.skills.manifests import project_tools
from daemon.features.skills.matching import Match
from indexers.index.view import VaultView
from indexers.search.condense import condense_prompt

_PROJECT_SECONDS, _KEPT_PROJECTS = 300, 50


class SkillSelector:
    def __init__(self, view: VaultView) -> None:
        self._view = view
        self._vectors: SkillVectors | None = None
        self._embedding = Lock()
        self._projects: dict[str, tuple[float, list[str]]] = {}

    def project_tools(self, cwd: str, reread: bool = False) -> list[str]:
        read, tools = self._projects.get(cwd, (0, None))
        if reread or tools is None or time.monotonic() - read > _PROJECT_SECONDS:
            if len(self._projects) >= _KEPT_PROJECTS:
                self._projects = {}
            tools = project_tools(cwd)
            self._projects[cwd] = (time.monotonic(), tools)
        return tools

    def lacks_vectors(self, library: Library) -> bool:
        model, vectors, skills = self._view.model, self._vectors, library.matcher.skills
        if not (model and skills):
            return False
        return not (vectors and vectors.model is model and vectors.requested is skills)

    def embed(self, library: Library) -> None:
        """Embeds new skills. This may call an endpoint, so a hook's thread must not run it."""
        with self._embedding:
            if not library.matcher.skills:
                self._vectors = None
            elif (model := self._view.model) and self.lacks_vectors(library):
                self._vectors = SkillVectors(model, library.matcher.skills, self._vectors)

    def rank(self, library: Library, prompt: str, cwd: str) -> list[Match]:
        """Ranks the skills for a prompt. A skill without a vector is matched by words alone."""
        text, vectors, similarities = condense_prompt(prompt), self._vectors, {}
        if not text or not library.matcher.skills:
            return []
        if self._is_in_use(vectors):
            vector = self._view.embed_prompt(text)
            # Asked again, because the vectors of two models must never meet.
            if vectors and vector is not None and self._is_in_use(vectors):
                similarities = vectors.similarities(vector)
        in_project = library.matcher.for_project(self.project_tools(cwd))
        return library.matcher.rank(text, similarities, in_project)

    def _is_in_use(self, vectors: SkillVectors | None) -> bool:
        return bool(vectors and vectors.model is self._view.model)
