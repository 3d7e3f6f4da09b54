"""What the user typed, and the turns of the conversation that it follows."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from daemon.runtime.transcript import Transcript, without_additions
from indexers.search.condense import condense_prompt
from indexers.search.terms import words

_TAIL_BYTES, _REPLY_CHARS = 400_000, 3000
_MESSAGES = 4
_COMMAND = re.compile(r"\A\s*/[\w:-]+(\s|$)")
_COURTESIES = frozenset(
    words(
        """thanks thank thx no nope done hi hello wait stop hmm
        nao obrigado obrigada valeu ola oi entendi"""
    )
)
_SMALL_TALK = _COURTESIES | frozenset(
    words(
        """ok okay yes yeah yep sure you cool great nice good perfect fine go ahead on continue
        proceed please do it that this try again looks lgtm a lot keep going carry sounds right
        exactly correct indeed agreed awesome sim certo isso pode seguir continua beleza otimo
        perfeito por favor muito mesmo exato exatamente claro ta bom boa legal pronto"""
    )
)


class Turns(NamedTuple):
    prompt: str = ""  # the last one that had a subject
    reply: str = ""  # the end of what Claude said last, if nothing was typed after it
    messages: tuple[str, ...] = ()  # the ends of the last few of both, the latest first


def typed_text(prompt: str) -> str:
    """Without a slash command's name, or what the editor and Claude Code add to a message."""
    return _COMMAND.sub("", without_additions(prompt)).strip()


def is_small_talk(prompt: str) -> bool:
    return len(prompt) < 200 and _SMALL_TALK.issuperset(words(prompt))


def is_courtesy(prompt: str) -> bool:
    """Unlike "yes, do it", "thanks" and "no" take up nothing that Claude has proposed."""
    return not prompt or (is_small_talk(prompt) and not _COURTESIES.isdisjoint(words(prompt)))


def earlier_turns(transcript: str | None, current: str = "") -> Turns:
    """The turns before the prompt `current`, which the transcript may hold already. Not masked.

    They are read from the transcript, so that they outlive the daemon and are stored nowhere else.
    """
    prompt, reply, messages = "", "", list[str]()
    for role, text in _last_turns(transcript):
        if role == "user" and text == current and not messages:
            continue
        if role == "assistant" and not messages:
            reply = text[-_REPLY_CHARS:]
        if role == "user" and not prompt and not is_small_talk(text):
            prompt = condense_prompt(text)
        messages.append(text[-_REPLY_CHARS:])
        if prompt and len(messages) >= _MESSAGES:
            break
    return Turns(prompt, reply, tuple(messages[:_MESSAGES]))


def _last_turns(transcript: str | None) -> Iterator[tuple[str, str]]:
    """Each role and text, the latest first. Claude's last message of a turn stands for the turn."""
    last_role = ""
    with suppress(OSError, ValueError):
        if transcript and os.path.isfile(transcript):
            for message in Transcript(Path(transcript)).last_messages(_TAIL_BYTES):
                if message.role == "user":
                    yield message.role, typed_text(message.text)
                elif last_role != message.role:
                    yield message.role, message.text
                last_role = message.role
