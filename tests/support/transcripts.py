"""Writing transcripts in the shape that Claude Code gives them."""

import datetime
import json
import re


class TranscriptWriter:
    """`TranscriptWriter(home, repo, "one").user("Fix it").edit("a.py").claude("Fixed.")`"""

    def __init__(self, home, cwd, session, start="2026-03-02T12:00:00"):
        self.cwd, self.session, self.lines = cwd, session, 0
        self.time = datetime.datetime.fromisoformat(start).astimezone(datetime.UTC)
        folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(cwd))
        folder.mkdir(parents=True, exist_ok=True)
        self.file = folder / f"{session}.jsonl"

    def line(self, kind, content=None, **more):
        self.time += datetime.timedelta(seconds=1)
        self.lines += 1
        entry = {"type": kind, "timestamp": f"{self.time:%Y-%m-%dT%H:%M:%S}.000Z"}
        entry |= {"cwd": str(self.cwd), "gitBranch": "main", "sessionId": self.session, **more}
        entry["uuid"] = f"{self.session}-{self.lines}"
        if content is not None:
            entry["message"] = {"role": kind, "content": content}
        return self.raw(f"{json.dumps(entry)}\n".encode())

    def raw(self, data):
        with open(self.file, "ab") as file:
            file.write(data)
        return self

    def user(self, text):
        return self.line("user", text)

    def claude(self, text):
        return self.line("assistant", [{"type": "text", "text": text}])

    def tool(self, name, output="", is_error=False, **arguments):
        call = f"toolu_{self.lines}"
        self.line("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        result = {"type": "tool_result", "tool_use_id": call, "content": output}
        return self.line("user", [result | {"is_error": is_error}], toolUseResult=output)

    def edit(self, path):
        return self.tool("Edit", "Updated.", file_path=str(self.cwd / path))

    def bash(self, command, output="", fails=False):
        result = f"Exit code 1\n{output}" if fails else output
        return self.tool("Bash", result, fails, command=command)
