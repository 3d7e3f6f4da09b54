import json

from daemon.api.registry import find_operation
from daemon.mcp.tools import TOOLS
from indexers.privacy.audience import Audience

BYTES_PER_TOKEN = 3.7  # tokenizers give this list 4.2 or more


def test_the_list_of_tools_stays_under_3000_tokens():
    listed = [
        {"name": t.name, "description": t.description, "input_schema": t.schema} for t in TOOLS
    ]
    assert len(json.dumps(listed, separators=(",", ":"))) / BYTES_PER_TOKEN < 3000


def test_every_tool_is_an_operation_that_claude_may_call():
    assert all(Audience.CLAUDE in find_operation(tool.method).callers for tool in TOOLS)
