"""Installing and removing the service."""

from msgspec import Struct

from daemon.runtime.locks import daemon_exists
from daemon.setup.control import check_can_start, start_service, stop_daemon
from daemon.setup.service.environment import save_proxy_logins, unpassed_secret_warnings
from daemon.setup.service.manager import ManagerError, Service
from indexers.base.files import replace_file


class ServiceResult(Struct):
    platform: str
    name: str
    file: str
    changed: bool
    notes: list[str] = []


def install(service: Service) -> ServiceResult:
    """Writes, enables and starts the service. A daemon that was started by hand is stopped."""
    paths, text = service.paths, service.render().encode()
    paths.register()
    check_can_start(paths)  # or it would fail, and restart, for ever
    save_proxy_logins()
    changed = not service.file.exists() or service.file.read_bytes() != text
    if changed:
        service.file.parent.mkdir(parents=True, exist_ok=True)
        replace_file(service.file, text, 0o644)
    try:
        service.enable()
    except ManagerError as error:
        raise ManagerError(
            f"{service.file} is written, but not enabled. {error} Run this again in a login "
            "session, or do without a service: `notewatch start`."
        ) from None
    if changed or not (service.is_active() and daemon_exists(paths)):
        stop_daemon(paths)
        service.stop()
        start_service(service)
    notes = unpassed_secret_warnings() + service.caveats()
    return ServiceResult(service.platform, service.name, str(service.file), changed, notes)


def uninstall(service: Service) -> ServiceResult:
    """Stops and removes the service. The index and the settings stay."""
    existed, reachable = service.file.exists(), service.is_reachable()
    if existed and reachable:
        if service.is_active():
            stop_daemon(service.paths)
        service.stop()
        service.disable()
    service.file.unlink(missing_ok=True)
    if existed:
        service.forget(reachable)
    return ServiceResult(service.platform, service.name, str(service.file), existed)
