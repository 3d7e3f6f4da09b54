"""The variables that a service is given. They are listed by name, so that no secret is passed."""

import json
import os
from contextlib import suppress
from pathlib import Path

from daemon.settings.paths import config_home, home_variable
from indexers.base.files import replace_file

_PATH_VARIABLES = (
    *("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE"),
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GIT_CONFIG_GLOBAL", "GNUPGHOME", "SSL_CERT_FILE"),
    *("SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO"),
)
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
_ADDRESSES = (*_PROXIES, *map(str.lower, _PROXIES), "HF_ENDPOINT")
_LOGINS_FILE = "NOTEWATCH_PROXY_FILE"
# Where git and claude are usually put, in case they are installed after the service.
_USUAL_FOLDERS = ("~/.local/bin", "~/.claude/local", "/opt/homebrew/bin", "/usr/local/bin")
_SECRETS = {
    "NEO4J_PASSWORD": "neo4j.password_file",
    "OPENAI_API_KEY": "llm.api_key_file",
    "NOTEWATCH_S3_SECRET_KEY": "storage.secret_key_file",
}


def service_environment() -> dict[str, str]:
    """The shell's whole PATH is kept: git's hooks and signer need theirs, and claude its node."""
    folders = [*os.get_exec_path(), *map(os.path.expanduser, _USUAL_FOLDERS), "/usr/bin", "/bin"]
    variables = {"PATH": ":".join(dict.fromkeys(filter(os.path.isabs, folders)))}
    variables |= home_variable()
    for name in filter(os.environ.get, _PATH_VARIABLES):
        variables[name] = os.path.abspath(os.path.expanduser(os.environ[name]))
    variables |= {name: value for name, value in _addresses().items() if "@" not in value}
    if _addresses_with_logins():
        variables[_LOGINS_FILE] = str(_logins_file())
    return variables


def save_proxy_logins() -> None:
    """An address with a password goes in an owner-only file, since anyone can read a unit."""
    if addresses := _addresses_with_logins():
        replace_file(_logins_file(), json.dumps(addresses).encode())


def load_proxy_logins() -> None:
    """For the daemon, as it starts."""
    if file := os.environ.get(_LOGINS_FILE):
        with suppress(OSError, ValueError):
            os.environ.update(json.loads(Path(file).read_bytes()))


def _logins_file() -> Path:
    return Path(config_home(), "proxy.json")


def _addresses() -> dict[str, str]:
    return {name: os.environ[name] for name in _ADDRESSES if os.environ.get(name)}


def _addresses_with_logins() -> dict[str, str]:
    return {name: value for name, value in _addresses().items() if "@" in value}


def unpassed_secret_warnings() -> list[str]:
    return [
        f"The service is not given {name}. If it needs it, put it in a file and set {setting}."
        for name, setting in _SECRETS.items()
        if os.environ.get(name)
    ]
