"""What is indexed, what is behind and what is failing."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from daemon.operations import Params, operation

if TYPE_CHECKING:
    from daemon.status import Status
    from daemon.workspace import Workspace


class StatusParams(Params):
    note: Annotated[str, Meta(description="A file: say why it is or is not indexed.")] = ""


@operation("status", needs="nothing")
def status(workspace: "Workspace", params: StatusParams) -> "Status":
    from daemon.status import live_status

    return live_status(workspace, params.note)
