"""`notewatch-hook`: passes one of Claude Code's events to the daemon and prints its answer.

It runs on every prompt, so it imports next to nothing. It must never get in Claude Code's way,
so it exits with 0 by its deadline whatever happens. Status 2 would discard the user's prompt.
"""

import _signal  # type: ignore[import-not-found]
import os
import sys

from daemon.api.client import Client
from daemon.settings.paths import VaultPaths, find_vault

DEADLINE_SECONDS = 1.2  # Claude Code allows the end of a session 1.5
_MAX_RELAYED_BYTES = 100_000
_MAX_TEXT_CHARS = 100_000
_MAX_WARNED = 200
_WARNING_EVENTS = ("SessionStart", "UserPromptSubmit")
_REQUEST = b'{"jsonrpc":"2.0","id":1,"method":"hook","params":%b}'
_REPLY_START = b'{"jsonrpc":"2.0","id":1,"result":'
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(32), *b'"\\')}


def main() -> None:
    try:
        seconds = float(os.environ.get("NOTEWATCH_HOOK_SECONDS") or 0) or DEADLINE_SECONDS
        _signal.signal(_signal.SIGALRM, lambda *_: os._exit(0))
        _signal.setitimer(_signal.ITIMER_REAL, seconds)
        options = dict(zip(sys.argv[1::2], sys.argv[2::2], strict=False))
        if "--home" in options:
            os.environ["NOTEWATCH_HOME"] = options["--home"]
        vault = options.get("--vault") or os.environ.get("NOTEWATCH_VAULT")
        data = os.read(0, 1 << 20)
        output = (vault and _relay(VaultPaths(vault), data)) or _answer(vault, data)
        if output != b"{}":
            _signal.setitimer(_signal.ITIMER_REAL, seconds)
            sys.stdout.buffer.write(output + b"\n")
            sys.stdout.flush()
    finally:
        os._exit(0)


def _relay(paths: VaultPaths, data: bytes) -> bytes:
    """Passes the bytes on unparsed, since importing `json` takes longer than a search.

    Returns nothing if the payload is large or not whole yet, or if there is no daemon.
    """
    if len(data) > _MAX_RELAYED_BYTES or not data.rstrip().endswith(b"}"):
        return b""
    try:
        client = Client(paths)
    except OSError:
        return b""
    folder = _project_dir().translate(_JSON_ESCAPES).encode(errors="replace")
    params = b'%b,"project_dir":"%b"}' % (data.rstrip()[:-1].replace(b"\n", b" "), folder)
    reply = client.exchange(_REQUEST % params).rstrip()
    if reply.startswith(_REPLY_START):
        return reply[len(_REPLY_START) : -1]
    return b"" if b'"id":null' in reply[:30] else b"{}"  # with no id, it could not be parsed


def _answer(vault: str | None, start: bytes) -> bytes:
    import json

    payload = _read_payload(bytearray(start))
    paths = find_vault(vault, str(payload.get("cwd") or "."))
    try:
        client = Client(paths)
    except OSError:
        return json.dumps(_warn_once(paths, payload)).encode()
    payload.pop("tool_response", None)
    payload["project_dir"] = _project_dir()
    return json.dumps(client.call("hook", _without_huge_texts(payload))).encode()


def _project_dir() -> str:
    """Where the conversation started. The payload's `cwd` follows Claude's `cd`."""
    return os.environ.get("CLAUDE_PROJECT_DIR", "")


def _read_payload(data: bytearray) -> dict[str, object]:
    """Reads to the end of the JSON object, without waiting for stdin to close."""
    import json

    while True:
        try:
            if data[-8:].rstrip().endswith(b"}"):
                return dict(json.loads(data.decode(errors="replace")))
        except ValueError:
            pass
        if not (part := os.read(0, 1 << 20)):
            return dict(json.loads(data.decode(errors="replace")))
        data += part


def _without_huge_texts(fields: dict[str, object]) -> dict[str, object]:
    """Drops the middle of each huge text, such as a pasted log or a file that a tool wrote."""
    half = _MAX_TEXT_CHARS // 2
    for name, value in fields.items():
        if isinstance(value, dict):
            _without_huge_texts(value)
        elif isinstance(value, str) and len(value) > _MAX_TEXT_CHARS:
            fields[name] = f"{value[:half]}\n{value[-half:]}"
    return fields


def _warn_once(paths: VaultPaths, payload: dict[str, object]) -> object:
    """Tells the user, not the model, and once in a conversation."""
    if payload.get("hook_event_name") not in _WARNING_EVENTS:
        return {}
    session = ascii(payload.get("session_id"))[:100] + "\n"
    with open(os.path.join(paths.state, "told-down"), "a+") as file:
        file.seek(0)
        warned = file.readlines()
        if session in warned:
            return {}
        file.truncate(0)
        file.writelines([*warned[-_MAX_WARNED:], session])
    advice = "Start it with `notewatch start`."
    return {"systemMessage": f"notewatch is not running for {paths.vault}. {advice}"}
