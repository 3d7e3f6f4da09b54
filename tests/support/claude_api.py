"""Anthropic's Messages API, played on the loopback interface.

with AnthropicMock() as api:
    api.replies += [tool_call("mcp__notewatch__search", query="tides"), text("Done.")]
    Claude(home, api).ask("When is high tide?")
    assert "tide" in api.sent()
"""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from uuid import uuid4


def text(words):
    return {"type": "text", "text": words}


def tool_call(name, /, **arguments):
    """To answer `--json-schema`, call `StructuredOutput`."""
    return {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": arguments}


def failure(status, kind="api_error", message="It failed.", headers=None):
    error = {"type": kind, "message": message}
    return {"type": "error", "status": status, "error": error, "headers": headers or {}}


class AnthropicMock:
    """Gives out `replies` in order, then `default`. A reply may be a function of the request."""

    def __init__(self, default=None):
        self.replies, self.requests = [], []
        self.default = default or text("OK.")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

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


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] == "/v1/messages":
            reply = self.server.mock.answer(request)
        else:
            reply = failure(404, "not_found_error")
        if reply["type"] == "error":
            body = json.dumps({"type": "error", "error": reply["error"]})
            self._send(reply["status"], "application/json", body, reply["headers"])
        else:
            events = _events(reply, request["model"])
            body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
            self._send(200, "text/event-stream", body, {})

    def _send(self, status, kind, body, headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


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
