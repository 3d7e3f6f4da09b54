"""Anthropic's Messages API, played on the loopback interface.

with AnthropicMock() as api:
    api.replies += [tool_call("mcp__notewatch__search", query="tides"), text("Done.")]
    Claude(home, api).ask("When is high tide?")
    assert "tide" in api.sent()
"""

import json
from uuid import uuid4

from tests.support.loopback import LoopbackServer, QuietHandler


def text(words):
    return {"type": "text", "text": words}


def tool_call(name, /, **arguments):
    """To answer `--json-schema`, call `StructuredOutput`."""
    return {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": arguments}


def failure(status, kind="api_error", message="It failed.", headers=None):
    error = {"type": kind, "message": message}
    return {"type": "error", "status": status, "error": error, "headers": headers or {}}


class AnthropicMock(LoopbackServer):
    """Gives out `replies` in order, then `default`. A reply may be a function of the request."""

    def __init__(self, default=None):
        super().__init__(_Handler)
        self.replies, self.requests = [], []
        self.credentials = set()  # of every request
        self.default = default or text("OK.")

    def sent(self):
        """All that the requests held, as one text to search."""
        return json.dumps(self.requests, ensure_ascii=False)

    def tool_results(self):
        """The `tool_result` blocks of the last request."""
        contents = [message["content"] for message in self.requests[-1]["messages"]]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        return [block for block in blocks if block["type"] == "tool_result"]

    def answer(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if self.replies else self.default
        return reply(request) if callable(reply) else reply


class _Handler(QuietHandler):
    def do_POST(self):
        request = json.loads(self.read_body())
        given = (self.headers[name] for name in ("Authorization", "x-api-key"))
        self.server.credentials.update(value for value in given if value is not None)
        if self.path.partition("?")[0] == "/v1/messages":
            reply = self.server.answer(request)
        else:
            reply = failure(404, "not_found_error")
        if reply["type"] == "error":
            body = json.dumps({"type": "error", "error": reply["error"]})
            headers = {"Content-Type": "application/json", **reply["headers"]}
            self.send_body(reply["status"], headers, body.encode())
        else:
            events = _events(reply, request["model"])
            body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
            self.send_body(200, {"Content-Type": "text/event-stream"}, body.encode())


def _events(block, model):
    if block["type"] == "text":
        start, stop = text(""), "end_turn"
        delta = {"type": "text_delta", "text": block["text"]}
    else:
        start, stop = block | {"input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": start},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]
