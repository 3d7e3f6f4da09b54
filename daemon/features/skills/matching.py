"""Which skills fit a prompt, or a project."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from daemon.features.skills.cues import (
    MAX_PHRASE_WORDS,
    PHRASE,
    TOOL,
    WORD,
    cues,
    forms,
    informative_words,
    tools_of,
)
from daemon.features.skills.known_tools import Phrase, named_tools, phrase
from daemon.features.skills.skill import Skill

# Chosen on tests/benchmarks/skill_prompts/tuning.jsonl.
CUE_WEIGHT = 0.33
SUBJECT_WEIGHT, OPENING_WEIGHT = 0.19, 0.09  # for a word shared with no other skill
PROJECT_WEIGHT = 0.1
MIN_SCORE = 0.33
MIN_SCORE_IF_NOT_BEST = 0.55  # when its only cue is a single word
TIE_MARGIN = 0.1
DEFAULT_SIMILARITY = 0.1  # used when there is no embedding model

_USUAL_WORDS = 6


@dataclass
class Match:
    skill: Skill
    score: float = 0
    similarity: float | None = None
    # The prompt's words that point to the skill, as `cues.forms` gives them, and how strongly.
    evidence: dict[str, float] = field(default_factory=dict)
    fits: bool = False


class Matcher:
    def __init__(self, skills: list[Skill]) -> None:
        self.skills = skills
        self._by_cue: dict[Phrase, list[tuple[Skill, float]]] = defaultdict(list)
        self._by_tool: dict[str, list[Skill]] = defaultdict(list)
        self._by_word: dict[str, list[Skill]] = defaultdict(list)
        self._by_opening_word: dict[str, list[Skill]] = defaultdict(list)
        self._by_dependency: dict[Phrase, list[Skill]] = defaultdict(list)
        for skill in skills:
            for cue, strength in cues(skill).items():
                self._by_cue[cue].append((skill, strength))
            for tool in tools_of(skill):
                self._by_tool[tool].append(skill)
            for word in (subject := set(informative_words(skill.subject))):
                self._by_word[word].append(skill)
            for word in set(informative_words(skill.opening)) - subject:
                self._by_opening_word[word].append(skill)
            for name in (skill.name, *skill.frameworks):
                self._by_dependency[phrase(name)].append(skill)

    def for_project(self, tools: Sequence[str]) -> dict[Skill, str]:
        """Returns the skills for these tools, each with its tool, in the order of `tools`."""
        found: dict[Skill, str] = {}
        for tool in tools:
            for skill in (
                *self._by_dependency.get(_cached_phrase(tool), ()),
                *self._by_tool.get(tool, ()),
            ):
                found.setdefault(skill, tool)
        return found

    def rank(
        self, prompt: str, similarities: Mapping[Skill, float], in_project: Mapping[Skill, str] = {}
    ) -> list[Match]:
        """Returns the skills that the prompt may be about, best first."""
        prompt_words = informative_words(prompt)
        evidence = self._evidence(prompt, prompt_words)
        in_subject = _shared_words(prompt_words, self._by_word, evidence)
        in_opening = _shared_words(prompt_words, self._by_opening_word, evidence)
        # A long prompt shares some words with any skill by chance.
        weight = min(1, (_USUAL_WORDS / max(1, len(set(prompt_words)))) ** 0.5)
        matches = []
        for skill in self.skills:
            similarity, cue_words = similarities.get(skill), evidence.get(skill, {})
            score = DEFAULT_SIMILARITY if similarity is None else similarity
            if cue_words:
                score += CUE_WEIGHT * _combined_strength(list(cue_words.values()))
            shared = SUBJECT_WEIGHT * min(in_subject.get(skill, 0), 3)
            shared += OPENING_WEIGHT * min(in_opening.get(skill, 0), 2)
            score += weight * shared
            if skill in in_project:
                score += PROJECT_WEIGHT
            if similarity is None and max(cue_words.values(), default=0) >= WORD:
                score = max(score, MIN_SCORE)  # without a model, the word has to be trusted
            if cue_words or score > MIN_SCORE * 0.6:
                matches.append(Match(skill, score, similarity, cue_words))
        matches.sort(key=lambda match: -match.score)
        _mark_fitting(matches)
        return matches

    def _evidence(self, prompt: str, prompt_words: Phrase) -> dict[Skill, dict[str, float]]:
        found: dict[Skill, dict[str, float]] = defaultdict(dict)
        for cue_words in (forms(prompt), prompt_words):
            for start in range(len(cue_words)):
                for end in range(start + 1, min(start + MAX_PHRASE_WORDS, len(cue_words)) + 1):
                    for skill, strength in self._by_cue.get(cue_words[start:end], ()):
                        found[skill][" ".join(cue_words[start:end])] = strength
        for tool in named_tools(prompt):
            for skill in self._by_tool.get(tool, ()):
                found[skill][" ".join(forms(tool))] = TOOL
        return found


_cached_phrase = lru_cache(maxsize=4096)(phrase)  # a project's dependencies come with each prompt


def _combined_strength(strengths: list[float]) -> float:
    """Adds a third of the second strongest cue to the strongest."""
    first, second, *_ = [*sorted(strengths, reverse=True), 0, 0]
    return first + second / 3


def _shared_words(
    prompt_words: Phrase,
    by_word: Mapping[str, list[Skill]],
    evidence: Mapping[Skill, Mapping[str, float]],
) -> dict[Skill, float]:
    """Counts the prompt's words that each skill has, apart from its cues.

    A word that three skills have counts a third for each.
    """
    shared: dict[Skill, float] = defaultdict(float)
    for word in dict.fromkeys(prompt_words):
        for skill in by_word.get(word, ()):
            if word not in evidence.get(skill, ()):
                shared[skill] += 1 / len(by_word[word])
    return shared


def _mark_fitting(matches: list[Match]) -> None:
    """Sets `fits`. Any skill but the best needs a cue of its own, or similar ones would follow."""
    taken: set[str] = set()
    for match in matches:
        is_close = match.score >= matches[0].score - TIE_MARGIN
        own = [s for cue, s in match.evidence.items() if is_close or taken.isdisjoint(cue.split())]
        strongest = max(own, default=0)
        if match is matches[0] or strongest >= PHRASE:
            match.fits = match.score >= MIN_SCORE
        elif strongest >= WORD:
            match.fits = match.similarity is None or match.score >= MIN_SCORE_IF_NOT_BEST
        if match.fits:
            taken.update(word for cue in match.evidence for word in cue.split())
