"""Answering the MCP requests that relays pass on.

The messages are the SDK's types, loaded on first use. The SDK's own server is not used: it would
cost the daemon 30 MB more, and it keeps state for each connection, which a restart would lose.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, Protocol

import msgspec

from daemon.api.gate import VaultDisabledError
from daemon.api.registry import InvalidParamsError
from daemon.mcp.replies import render, render_error
from daemon.mcp.tool import Json
from daemon.mcp.tools import INSTRUCTIONS, TOOLS
from indexers.base.errors import NotewatchError

_TOOLS = {tool.name: tool for tool in TOOLS}


class Backend(Protocol):
    """The gate itself, or a connection to the daemon that has it."""

    def check_enabled(self, folders: Sequence[str]) -> None: ...

    def call(self, method: str, params: Any, folders: Sequence[str] = ()) -> Any: ...


class RelayedRequest(msgspec.Struct):
    method: Literal["initialize", "tools/list", "tools/call"]
    params: Json
    folders: list[str]  # where the client works, its project first
    is_repeat: bool = False  # a daemon stopped while it had this request


class McpServer:
    def __init__(self, vault: str, gate: Backend) -> None:
        self._vault, self._gate = vault, gate

    def call(self, method: str, params: Any) -> Any:
        """Adds the method `mcp` to the gate's."""
        if method != "mcp":
            return self._gate.call(method, params)
        from pydantic import ValidationError

        handlers = {
            "initialize": self._initialize,
            "tools/list": self._list_tools,
            "tools/call": self._call_tool,
        }
        try:
            request = msgspec.convert(params, RelayedRequest)
            result = handlers[request.method](request)
        except (msgspec.ValidationError, ValidationError) as error:
            raise InvalidParamsError(render_error(f"Invalid parameters: {error}")) from None
        return result.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)

    def _initialize(self, request: RelayedRequest) -> Any:
        from importlib.metadata import version

        import mcp_types as types
        from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS as known

        wanted = types.InitializeRequestParams.model_validate(request.params).protocol_version
        instructions = INSTRUCTIONS.format(vault=self._vault)
        return types.InitializeResult(
            protocol_version=wanted if wanted in known else known[-1],
            capabilities=types.ServerCapabilities(tools=types.ToolsCapability()),
            server_info=types.Implementation(name="notewatch", version=version("notewatch")),
            instructions=None if self._is_disabled(request) else instructions,
        )

    def _list_tools(self, request: RelayedRequest) -> Any:
        import mcp_types as types

        tools = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=types.ToolAnnotations(
                    read_only_hint=tool.effect == "reads",
                    destructive_hint=None if tool.effect == "reads" else tool.effect == "changes",
                    open_world_hint=False,
                ),
            )
            for tool in TOOLS
        ]
        return types.ListToolsResult(tools=[] if self._is_disabled(request) else tools)

    def _call_tool(self, request: RelayedRequest) -> Any:
        import mcp_types as types

        call = types.CallToolRequestParams.model_validate(request.params)
        if not (tool := _TOOLS.get(call.name)):
            raise InvalidParamsError(f"There is no tool {call.name[:80]!r}.")
        try:
            if request.is_repeat and tool.effect != "reads":
                raise NotewatchError(
                    "The daemon stopped before it answered. See whether this was done "
                    "before you try again."
                )
            params = tool.params(call.arguments or {}, next(iter(request.folders), ""))
            result = self._gate.call(tool.method, params, request.folders)
            # A copy with lists for tuples, which can be cut without harm to a cache.
            copy = msgspec.json.decode(msgspec.json.encode(result))
            text, is_error = render(tool.trim(copy)), False
        except (NotewatchError, OSError) as error:
            text, is_error = render_error(str(error)), True
        # Text alone: every client reads it, and some would give a model both copies.
        content = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[content], is_error=is_error)

    def _is_disabled(self, request: RelayedRequest) -> bool:
        with suppress(NotewatchError):  # with broken settings, each call is refused and says why
            try:
                self._gate.check_enabled(request.folders)
            except VaultDisabledError:
                return True
        return False
