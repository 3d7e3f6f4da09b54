"""Feeds the graph from cached answers, and tracks the passages that have none yet."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from threading import RLock

import msgspec

from indexers.entities.attempts import MAX_ATTEMPTS, Attempts
from indexers.entities.corrections import Corrections
from indexers.entities.evidence import note_facts, without_masked_quotes
from indexers.entities.glossary import Glossary
from indexers.entities.passages import Passage, passages
from indexers.entities.prompt import Ontology
from indexers.graph.facts import Facts
from indexers.index.index import Index
from indexers.store.cache.cache import Cache, cache_key
from indexers.store.records import Records
from indexers.vault.note import Note

KIND = "entities"
_NOTES_PER_LOCK = 200  # notes at a time, so that others get their turn at the cache
_EARLIER_PROMPTS = 3


class Extractions:
    """Thread-safe. It is replaced when the models, the ontology or the privacy rules change."""

    def __init__(
        self,
        index: Index,
        cache: Cache,
        records: Records,
        ontology: Ontology,
        models: list[str],
        is_readable: Callable[[Note], bool],
    ) -> None:
        self.index, self.cache, self.ontology = index, cache, ontology
        self.lock = RLock()
        self.pending: dict[str, tuple[bytes, ...]] = {}  # by note, its passages with no answer
        self.additions = 0  # rises when work is added
        self.attempts = Attempts(records)
        self.corrections = Corrections()
        self.glossary = Glossary(index, cache, models, is_readable)
        self.prompt_keys = {model: ontology.prompt_key(model) for model in models}
        self._is_readable = is_readable
        self._facts: dict[str, Facts] = {}  # as answered, before corrections and descriptions
        self._answered: set[bytes] = set()
        # After a change of model, the old one's facts stand until the new one's replace them.
        current = list(self.prompt_keys.values())
        known = cache.database.read("recipes", list[bytes], [])
        self._earlier = [key for key in known if key not in current][:_EARLIER_PROMPTS]
        self._main_prompt_key = current[0]
        self._closed = False

    def close(self) -> None:
        """The answer to a running call is still cached, but no longer reaches the graph."""
        with self.lock:
            self._closed = True
            self.glossary.close()

    def load(self, paths: Iterable[str], ask_shared: bool = True, count: bool = True) -> None:
        """Updates these notes' facts and pending passages to match their current text."""
        waiting = sorted(paths)
        for start in range(0, len(waiting), _NOTES_PER_LOCK):
            with self.lock:
                self._load(waiting[start : start + _NOTES_PER_LOCK], ask_shared, count)

    def correct(self, corrections: Corrections) -> None:
        with self.lock:
            old, self.corrections = self.corrections, corrections
            if (old.names, old.types) != (corrections.names, corrections.types):
                self._publish(list(self._facts))

    def describe(self) -> None:
        """Attaches the cached descriptions whose quotes still exist, and removes the others."""
        with self.lock:
            self.glossary.update(self._publish)

    def store(self, model: str, answers: Collection[tuple[Passage, Facts]]) -> None:
        prompt_key = self.prompt_keys[model]
        entries = [
            (cache_key(prompt_key, p.key), msgspec.json.encode(f), [p.path]) for p, f in answers
        ]
        self.cache.put_many(KIND, entries)
        self.cache.database.write("recipes", [*self.prompt_keys.values(), *self._earlier])
        self.attempts.forget([self.attempt_key(passage.key) for passage, _ in answers])

    def answered_elsewhere(self) -> list[str]:
        """Returns the notes with a pending passage that was answered for another note."""
        with self.lock:
            answered, self._answered = self._answered, set()
            return [
                path for path, pending in self.pending.items() if not answered.isdisjoint(pending)
            ]

    def unanswered(self, path: str) -> list[Passage]:
        note, pending = self.index.notes.get(path), set(self.pending.get(path, ()))
        return [p for p in passages(note) if p.key in pending] if note and pending else []

    def attempt_key(self, passage: bytes) -> bytes:
        """Differs by model, and from the answer's key, which would decrypt a sealed answer."""
        return cache_key("attempt", self._main_prompt_key, passage)

    def failures(self) -> dict[str, str]:
        """Returns the notes that have used up their attempts, each with the cause."""
        failed = {}
        for path, pending in list(self.pending.items()) if self.attempts else ():
            keys = (self.attempt_key(passage) for passage in pending)
            if all(self.attempts.count(key) >= MAX_ATTEMPTS for key in keys):
                failed[path] = self.attempts.cause(self.attempt_key(pending[0]))
        return failed

    def pending_attempt_keys(self, paths: Collection[str] | None = None) -> set[bytes]:
        pending = [
            keys for path, keys in list(self.pending.items()) if paths is None or path in paths
        ]
        return {self.attempt_key(key) for keys in pending for key in keys}

    def _load(self, paths: list[str], ask_shared: bool, count: bool) -> None:
        notes = {path: self.index.notes.get(path) for path in paths}
        parts = {p: passages(n) if n and self._is_readable(n) else [] for p, n in notes.items()}
        wanted = [passage for found in parts.values() for passage in found]
        current = self._answers(wanted, self.prompt_keys.values(), ask_shared, count)
        lacking = [passage for passage in wanted if passage.key not in current]
        answers = self._answers(lacking, self._earlier, ask_shared=False, count=False) | current
        for path, note in notes.items():
            keys = [passage.key for passage in parts[path]]
            before = self.pending.get(path, ())
            self._answered.update(key for key in before if key in current)
            if pending := tuple(key for key in keys if key not in current):
                self.pending[path] = pending
                if not set(pending) <= set(before):
                    self.additions += 1
            elif before:
                del self.pending[path]
            answered = (
                without_masked_quotes(answers[p.key], p) if note and note.masked else answers[p.key]
                for p in parts[path]
                if p.key in answers
            )
            if facts := note and note_facts(answered, note.title):
                self._facts[path] = facts
            else:
                self._facts.pop(path, None)
        self._publish(paths)

    def _answers(
        self, wanted: list[Passage], prompt_keys: Iterable[bytes], ask_shared: bool, count: bool
    ) -> dict[bytes, Facts]:
        answers: dict[bytes, Facts] = {}
        for prompt_key in prompt_keys:
            keys = [(cache_key(prompt_key, p.key), p) for p in wanted if p.key not in answers]
            found = self.cache.get_many(KIND, [(k, [p.path]) for k, p in keys], ask_shared, count)
            for key, passage in keys:
                with suppress(KeyError, msgspec.DecodeError):  # a damaged answer is asked again
                    answers[passage.key] = msgspec.json.decode(found[key], type=Facts)
        return answers

    def _publish(self, paths: Iterable[str]) -> None:
        if self._closed:
            return
        for path in paths:
            facts = self.corrections.apply(self._facts.get(path, Facts()))
            self.index.set_facts(path, self.glossary.apply(path, facts))
