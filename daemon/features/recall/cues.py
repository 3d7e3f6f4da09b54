"""What recall goes by at a prompt or a failed command."""

import re
from typing import Literal, NamedTuple

from daemon.features.recall.turns import Turns, is_courtesy, is_small_talk
from indexers.search.condense import condense_error, condense_prompt

_FOLLOW_UP_CHARS = 160  # a longer prompt stands by itself
_CONTEXT_CHARS, _COMMAND_CHARS = 300, 100
SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n")
_CHOICE_CHARS = 60
_ORDINALS = ("first", "second", "third", "fourth")
_CHOICE = re.compile(rf"(?<![\w.=:/-])[1-9](?![\w%:/-]|\.\d)|\b(?:{'|'.join(_ORDINALS)})\b", re.I)
_OPTION = re.compile(r"(?:^|(?<=[\s(*]))([1-9])[.)]\**\s")


class Search(NamedTuple):
    text: str
    kind: Literal["prompt", "follow-up", "error"]


class Cue(NamedTuple):
    text: str  # the prompt, or the command with its error
    searches: tuple[Search, ...]  # the last has the most context
    error: str = ""  # many notes quote a command without knowing anything of this failure
    reply: str = ""  # the end of what Claude said just before
    history: str = ""  # the last few turns


def prompt_cue(prompt: str, earlier: Turns) -> Cue:
    """A short prompt is also read with what it answers: "ok, add it" has no subject of its own."""
    prompt, reply = condense_prompt(prompt), _ending(earlier.reply)
    reply = _chosen_options(prompt, earlier) or reply
    searches = [] if is_small_talk(prompt) else [Search(prompt, "prompt")]
    context = reply or (earlier.prompt[:_CONTEXT_CHARS] if searches else "")
    if context and len(prompt) <= _FOLLOW_UP_CHARS and not is_courtesy(prompt):
        searches.append(Search(f"{context}\n{prompt}", "follow-up"))
    history = "\n".join(map(_ending, earlier.messages))
    return Cue(prompt, tuple(searches), reply=reply, history=history)


def error_cue(command: str, output: str) -> Cue:
    error = condense_error(output)
    text = f"{command[:_COMMAND_CHARS]}\n{error}"
    return Cue(text, (Search(text, "error"),) if error else (), error)


def _chosen_options(prompt: str, earlier: Turns) -> str:
    """A prompt such as "do 2" is about the second item of Claude's latest list."""
    choices = _CHOICE.findall(prompt.lower()) if len(prompt) <= _CHOICE_CHARS else []
    numbers = [c if c.isdigit() else str(_ORDINALS.index(c) + 1) for c in choices]
    for message in earlier.messages if numbers else ():
        _, *parts = _OPTION.split(message)
        options = dict(zip(parts[::2], parts[1::2], strict=True))
        if options.keys() >= {"1", "2", *numbers}:
            return " ".join(options[number][: _CONTEXT_CHARS // len(numbers)] for number in numbers)
    return ""


def _ending(reply: str) -> str:
    """A reply ends with what Claude proposes or asks."""
    ending = reply[-_CONTEXT_CHARS:]
    return ending if ending == reply else SENTENCE_END.split(ending, 1)[-1]
