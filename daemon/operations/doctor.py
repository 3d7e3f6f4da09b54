"""The checks that only the daemon can make."""

from typing import TYPE_CHECKING

from daemon.doctor import Finding
from daemon.operations import Params, operation

if TYPE_CHECKING:
    from daemon.workspace import Workspace


@operation("doctor", needs="nothing")
def doctor(workspace: "Workspace", params: Params) -> dict[str, list[Finding]]:
    from daemon.doctor.inside import examine_inside

    return {"checks": examine_inside(workspace)}
