"""Labelled candidates, made by asking a vault what the conversations and queries ask."""

from typing import NamedTuple

from daemon.api.hook_payload import HookPayload
from daemon.features.recall.candidates import find_candidates
from daemon.features.recall.changes import change_model, change_signals
from daemon.features.recall.cues import error_cue, prompt_cue
from daemon.features.recall.in_force import sentence_signals
from daemon.features.recall.relevance import embedding_family
from daemon.features.recall.turns import Turns, is_small_talk
from indexers.index.query.lookup import NoteChunk
from indexers.models.embedder import unit
from tests.tuning.replay import has_answer, welcome_notes


class Example(NamedTuple):
    model: str
    signals: dict[str, float]
    is_needed: bool
    foreign_prompt: object = None  # set if nothing in this vault is meant by the prompt
    prompt: object = None  # its vector


def selection_at(app, cwd):
    return app.recaller.selection(HookPayload("UserPromptSubmit", cwd=str(cwd)), "")


def candidates(selection, cue):
    return find_candidates(selection.view, selection.scope, cue, selection.filters)


def with_cues(conversation):
    earlier = Turns()
    for event in conversation["events"]:
        if reply := event.get("reply"):
            earlier = Turns(earlier.prompt, reply, (reply, *earlier.messages[:3]))
        elif "command" in event:
            yield event, error_cue(event["command"], event["error"])
        elif prompt := event.get("prompt"):
            yield event, prompt_cue(prompt, earlier)
            subject = earlier.prompt if is_small_talk(prompt) else prompt
            earlier = Turns(subject, "", (prompt, *earlier.messages[:3]))


def conversation_examples(selection, conversation):
    """A note that is on the subject but not needed is neither right nor wrong, and is skipped."""
    welcome = welcome_notes(conversation)
    for event, cue in with_cues(conversation):
        found, prompt = candidates(selection, cue), _prompt_vector(selection, cue)
        if prompt is not None:
            yield Example("prompt", {}, bool(event.get("need")), prompt=prompt)
        for one in found:
            is_needed = _is_needed(event, one.note, one.chunks[0])
            if is_needed or one.note.path not in welcome:
                yield Example(one.model, one.signals, is_needed, prompt=prompt)
        # Besides the needed notes, those that search puts first, which are often given too.
        best = sorted(found, key=lambda one: -one.signals["lead"])[:1]
        for one in found:
            if _is_needed(event, one.note, one.chunks[0]) or (
                one in best and one.note.path in welcome
            ):
                yield from _change_examples(selection, one, event, welcome)


def _prompt_vector(selection, cue):
    if selection.view.model and cue.searches and cue.searches[0].kind == "prompt":
        vector = selection.view.embed_prompt(cue.text)
        return None if vector is None else unit(vector)
    return None


def _is_needed(event, note, chunk):
    """An outdated note is worth finding, since it leads to the current one."""
    if note.path in event.get("need", []):
        return not note.has_entries or has_answer(event, chunk.text)
    return bool(event.get("need")) and note.path in event.get("stale", [])


def unscoped_examples(selection, conversation):
    """The needs of a conversation, and its failed commands, as if its project were unknown."""
    for event, cue in with_cues(conversation):
        if event.get("need") or "command" in event:
            needed = (*event.get("need", ()), *event.get("stale", ()))
            for one in candidates(selection, cue)[:3]:
                if one.note.path not in event.get("fine", ()):
                    yield Example(one.model, one.signals, one.note.path in needed)


def _change_examples(selection, candidate, event, welcome):
    view, old = selection.view, NoteChunk(candidate.note, candidate.chunks[0])
    is_stale = old.note.path in event.get("stale", [])
    for question in (None, candidate.question) if candidate.question else ():
        later = change_signals(view, selection.scope, old, question, selection.may_change)
        for (note, chunk), signals in later:
            is_change = is_stale and note.path in event["need"] and has_answer(event, chunk.text)
            if is_change or note.path not in welcome:
                yield Example(change_model(view, question), signals, is_change)
                if not question:
                    yield Example(f"contradiction, {embedding_family(view)}", signals, is_change)


def statement_examples(selection, conversations):
    """A sentence is in force if any conversation in the repository needs it.

    What a file or an error calls for is found in time without the brief.
    """
    events = [event for conversation in conversations for event in conversation["events"]]
    events = [event for event in events if event.get("kind") not in ("file", "error")]
    model = f"in force, {embedding_family(selection.view)}"
    for note, _, sentences in sentence_signals(selection.view, selection.scope, selection.may_give):
        needs = [event for event in events if note.path in event.get("need", [])]
        for text, signals in sentences.items():
            yield Example(model, signals, any(has_answer(event, text) for event in needs))


def query_examples(selection, rows):
    """Labels miss notes that also answer, so the best counts as right and the next is skipped."""
    for row in rows:
        cue = prompt_cue(row["query"], Turns())
        found, prompt = candidates(selection, cue), _prompt_vector(selection, cue)
        for place, one in enumerate(found):
            if (is_needed := one.note.path in row["relevant"] or not place) or place >= 2:
                yield Example(one.model, one.signals, is_needed, prompt=prompt)


def foreign_conversation_examples(selection, conversation):
    """A conversation about other work, in a project whose notes are long and real."""
    for _, cue in with_cues(conversation):
        prompt = _prompt_vector(selection, cue)
        for one in candidates(selection, cue)[:8]:
            yield Example(one.model, one.signals, False, prompt=prompt)


def foreign_examples(selection, prompts):
    for prompt in prompts:
        for one in candidates(selection, prompt_cue(prompt, Turns()))[:3]:
            yield Example(one.model, one.signals, False, (id(selection), prompt))
