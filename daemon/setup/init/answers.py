"""`init`'s answers, which come from flags or from questions, and the plan that they make."""

from dataclasses import dataclass, field

from daemon.settings.paths import VaultPaths


@dataclass
class Flags:
    """None means that the flag was not given, so `init` asks."""

    vault: str | None
    hold_back: bool | None
    secondary: bool | None
    languages: str | None
    git: bool | None
    llm: str | None
    llm_model: str | None
    service: bool | None
    claude: bool | None
    journal: bool | None
    start: bool


@dataclass
class InitPlan:
    paths: VaultPaths
    settings: dict[str, str] = field(default_factory=dict)
    restricted: list[str] = field(default_factory=list)  # folders to keep from every model
    starters: bool = False
    git_init: bool = False
    service: bool = False
    claude: bool = False
    start: bool = True
    remarks: list[str] = field(default_factory=list)  # shown at the end, such as a skipped step
