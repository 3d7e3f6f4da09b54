"""Where settings and state live, and which vault a command means.

The hook imports this on every prompt, so it keeps to `os.path`: `pathlib` and `platformdirs`
would each add more than a search takes.
"""

import os

from daemon.settings.moved_vaults import KnownVault, all_vaults, checksum, read_line, write_line
from indexers.base.errors import NotewatchError
from indexers.base.platform import home_folder, real_path

_MAX_SOCKET_BYTES = 100  # Linux allows 107, macOS 103


def _home(variable: str, default: str) -> str:
    if home := os.environ.get("NOTEWATCH_HOME"):
        return os.path.realpath(os.path.expanduser(home))
    return os.path.join(home_folder(variable, default), "notewatch")


def config_home() -> str:
    return _home("XDG_CONFIG_HOME", "~/.config")


def state_home() -> str:
    return _home("XDG_STATE_HOME", "~/.local/state")


def home_variable() -> dict[str, str]:
    """Returns `NOTEWATCH_HOME`, if it is set, as an absolute path for another process."""
    return {"NOTEWATCH_HOME": config_home()} if os.environ.get("NOTEWATCH_HOME") else {}


def _vaults_folder() -> str:
    return os.path.join(config_home(), "vaults")


class VaultPaths:
    """One vault, and the places outside it that belong to it."""

    def __init__(self, vault: str) -> None:
        self.vault = real_path(os.path.expanduser(vault))
        name = "".join(c for c in os.path.basename(self.vault) if c.isascii() and c.isalnum())
        self.id = f"{name[:16].lower() or 'vault'}-{checksum(self.vault)}"
        self.moved_from = ""  # its former path, until `register` has recorded the move
        self._settings_from = ""  # a new vault at a moved vault's path copies that one's settings
        if read_line(f"{_vaults_folder()}/{self.id}/vault") != self.vault:
            self._find_among(all_vaults(_vaults_folder()))
        self.config = os.path.join(_vaults_folder(), self.id)
        self.state = os.path.join(state_home(), "vaults", self.id)
        self.settings_file = os.path.join(self.config, "settings.toml")
        self.saved_rules_file = os.path.join(self.state, "saved-rules.toml")
        self.log_file = os.path.join(self.state, "notewatch.log")
        self.socket = os.path.join(self.state, "socket")
        if len(os.fsencode(self.socket)) > _MAX_SOCKET_BYTES:
            # Not $TMPDIR, which a service and a terminal may see differently.
            self.socket = f"/tmp/notewatch-{os.getuid()}/{checksum(self.state)}-{self.id}"

    def is_known(self) -> bool:
        return os.path.exists(os.path.join(self.config, "vault"))

    def check(self) -> None:
        """Raises for a missing folder that is unknown. A known vault may only be unmounted."""
        if not os.path.isdir(self.vault) and not self.is_known():
            raise NotewatchError(f"There is no folder {self.vault}.")

    def register(self) -> None:
        """Creates the vault's folders and lists it. The first vault becomes the default."""
        self.check()
        inside = os.path.relpath(self.state, self.vault).split("/")
        if inside[0] != ".." and not any(part.startswith(".") for part in inside):
            raise NotewatchError("State would be inside the vault. Set NOTEWATCH_HOME elsewhere.")
        for folder in (self.config, self.state):
            os.makedirs(folder, mode=0o700, exist_ok=True)
        if not self.is_known():
            inherited = self._settings_from and read_line(f"{self._settings_from}/settings.toml")
            if inherited and not os.path.exists(self.settings_file):
                write_line(self.settings_file, inherited)
            write_line(os.path.join(self.config, "vault"), self.vault)
        elif self.moved_from:
            KnownVault(self.config).move_to(self.vault)
            if default_vault() == self.moved_from:
                self.make_default()
        self.save_fingerprint()
        if not default_vault():
            self.make_default()

    def unregister(self) -> None:
        """Unlists the vault. Its settings and state stay, and apply again if it is ever named."""
        os.unlink(os.path.join(self.config, "vault"))
        if default_vault() == self.vault:
            os.unlink(os.path.join(config_home(), "default-vault"))
            if len(others := known_vaults()) == 1:
                VaultPaths(others[0]).make_default()

    def save_fingerprint(self) -> None:
        try:
            if (known := KnownVault(self.config)).path:
                known.save_fingerprint()
        except OSError:  # such as a full disk, on which a daemon must still start
            return

    def has_moved(self) -> bool:
        return not os.path.isdir(self.vault) and KnownVault(self.config).has_left(self.vault)

    def lost_rules(self) -> str:
        """Returns a message if a settings file that held notes back is gone or empty."""
        if not os.path.exists(self.saved_rules_file) or read_line(self.settings_file).strip():
            return ""
        return (
            f"{self.settings_file} has gone or is empty, and it held notes back. Restore it, or "
            "run any `notewatch config set`, which writes the rules there again."
        )

    def make_default(self) -> None:
        write_line(os.path.join(config_home(), "default-vault"), self.vault)

    def _find_among(self, vaults: list[KnownVault]) -> None:
        """Finds the known vault that is spelt another way, has moved here, or has moved away."""
        known = [vault for vault in vaults if vault.path]
        found = next((vault for vault in known if real_path(vault.path) == self.vault), None)
        was_here = [vault for vault in vaults if self.vault in vault.former_paths()]
        if not found and not os.path.isdir(self.vault):
            # Installed hooks and services go on naming the old path.
            if found := next((vault for vault in was_here if vault.path), None):
                self.vault = found.path
        elif not found:
            same = [vault for vault in known if vault.is_same_folder(self.vault)]
            gone = [vault for vault in known if not os.path.isdir(vault.path)]
            found = next((vault for vault in same if vault in gone), None)
            found = found or next((v for v in gone if not same and v.looks_like(self.vault)), None)
            self.moved_from = found.path if found else ""
            self._settings_from = next((vault.config for vault in (*same, *was_here)), "")
        if found:
            self.id = found.id
        while not found and any(vault.id == self.id for vault in known):
            self.id += "0"


def default_vault() -> str:
    return read_line(os.path.join(config_home(), "default-vault"))


def known_vaults() -> list[str]:
    return sorted({real_path(vault.path) for vault in all_vaults(_vaults_folder()) if vault.path})


def _moved_vault_at(folder: str) -> str:
    """The moved vault that holds this folder, if there is one."""
    is_any_gone = not all(map(os.path.isdir, known_vaults()))
    while is_any_gone and (folder := folder.rpartition("/")[0]):
        if VaultPaths(folder).moved_from:
            return folder
    return ""


def find_vault(named: str | None = None, cwd: str = ".") -> VaultPaths:
    vault = named or os.environ.get("NOTEWATCH_VAULT")
    if not vault:
        here = real_path(cwd) + "/"
        holding = [known for known in known_vaults() if here.startswith(known + "/")]
        vault = max(holding, key=len, default="") or _moved_vault_at(here) or default_vault()
    if not vault:
        raise NotewatchError("No vault is known yet. Run `notewatch init`, or pass --vault.")
    return VaultPaths(vault)
