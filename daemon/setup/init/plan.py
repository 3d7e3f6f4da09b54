"""Finding out what the user wants, from flags, questions and what is set up already."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from daemon.runtime.humanize import count
from daemon.settings.file import load_settings
from daemon.settings.schema import Settings
from daemon.setup.claude.installed import installed
from daemon.setup.init.answers import Flags, InitPlan
from daemon.setup.init.personal_folders import personal_folders
from daemon.setup.init.preview import preview
from daemon.setup.init.prompts import Prompter
from daemon.setup.init.vault_choice import choose_vault
from daemon.setup.service import service_for
from indexers.base.errors import NotewatchError
from indexers.models.llm.checks import OLLAMA_BATCH_CHARS, find_providers, list_models
from indexers.models.llm.provider import Route
from indexers.vault.scan import MEMORY_FILE
from indexers.vault.text import read_bytes


def make_plan(flags: Flags, ask: Prompter) -> InitPlan:
    paths = choose_vault(flags.vault, ask)
    plan, root = InitPlan(paths, start=flags.start), Path(paths.vault)
    settings = load_settings(paths)
    _ask_personal(plan, settings, flags, ask)
    _ask_claude(plan, flags, ask)
    _ask_journal(plan, settings, flags, ask)
    _ask_languages(plan, settings, flags, ask)
    if not _ask_secondary(plan, settings, flags, ask):
        # A known vault that is empty may be a drive that is not mounted.
        is_empty = not root.exists() or all(name[0] == "." for name in os.listdir(root))
        plan.starters = is_empty and not paths.is_known()
        _ask_git(plan, settings, flags, ask)
    _ask_service(plan, flags, ask)
    _ask_llm(plan, settings, flags, ask)
    if lines := preview(plan, settings):
        for line in ("", *lines):
            ask.say(line)
        if not ask.confirm("Go ahead?", True):
            raise NotewatchError("Nothing was changed.")
    return plan


def _ask_personal(plan: InitPlan, settings: Settings, flags: Flags, ask: Prompter) -> None:
    if flags.hold_back is False:
        return
    found = personal_folders(Path(plan.paths.vault), settings.claude.exclude)
    if not (folders := list(found)):
        return
    ask.say("\nThese folders look personal:")
    for number, folder in enumerate(folders, 1):
        ask.say(f"  {number}. {folder} ({count(found[folder], 'file')})")
    question = "Keep them from Claude and other models? You can still search them yourself."
    plan.restricted = folders if flags.hold_back else ask.choose_some(question, folders)


def _ask_secondary(plan: InitPlan, settings: Settings, flags: Flags, ask: Prompter) -> bool:
    """Asked only if the vault shows signs of another machine."""
    is_secondary = was_secondary = settings.role == "secondary"
    if flags.secondary is not None or (
        not plan.paths.is_known() and _has_memory_index(plan.paths.vault)
    ):
        question = (
            "This vault has been used with notewatch before. Does another computer still run it? "
            "If so, this computer leaves MEMORY.md and the history to that one."
        )
        is_secondary = ask.confirm(question, was_secondary, flags.secondary)
    if is_secondary != was_secondary:
        plan.settings["role"] = settings.role = "secondary" if is_secondary else "primary"
    return is_secondary


def _has_memory_index(vault: str) -> bool:
    with suppress(OSError, NotewatchError):
        return b"<!-- notewatch" in read_bytes(Path(vault, MEMORY_FILE))
    return False


def _ask_languages(plan: InitPlan, settings: Settings, flags: Flags, ask: Prompter) -> None:
    present, typed = ", ".join(settings.embedding.languages), flags.languages
    if typed is None:
        question = "Which languages do you write and search in (such as english, portuguese)?"
        typed = ask.text(question, present, present or "as in your notes")
    names = [name for name in re.split(r"[\s,;/+&]+", typed.lower()) if name not in ("", "and")]
    if names != settings.embedding.languages:
        plan.settings["embedding.languages"] = ",".join(names)
        settings.embedding.languages = names


def _ask_git(plan: InitPlan, settings: Settings, flags: Flags, ask: Prompter) -> None:
    root = Path(plan.paths.vault)
    if flags.git is False and settings.git.enabled is not False and (root / ".git").exists():
        plan.settings["git.enabled"] = "false"
    elif flags.git and settings.git.enabled is False:
        plan.settings["git.enabled"] = "true"
    if (root / ".git").exists() or flags.git is False:
        return
    if not shutil.which("git"):
        plan.remarks.append("Git is not installed, so notes get no history.")
    elif larger := next((folder for folder in root.parents if (folder / ".git").exists()), None):
        question = f"The vault is inside the repository {larger}. Commit its notes there?"
        if not settings.git.enabled and ask.confirm(question, False, flags.git):
            plan.settings["git.enabled"] = "true"
    else:
        question = "Keep a history of your notes with git, so that any change can be undone?"
        plan.git_init = ask.confirm(question, True, flags.git)


def _ask_llm(plan: InitPlan, settings: Settings, flags: Flags, ask: Prompter) -> None:
    offers, name = {offer.name: offer for offer in find_providers()}, flags.llm
    if not name and offers and settings.llm.provider == "none" and not ask.take_defaults:
        ask.say("\nOptional: a language model can find the people and decisions in your notes.")
        options = ["No model", *(offer.description for offer in offers.values())]
        name = ["", *offers][int(ask.choose("Which one?", options))]
    if name == "none":
        plan.settings["llm.provider"] = "none"
    elif name:
        if name not in offers:
            raise NotewatchError(f"The {name} program is not on the PATH.")
        plan.settings |= offers[name].settings
        if name == "ollama" and settings.llm.batch_chars > OLLAMA_BATCH_CHARS:
            plan.settings["llm.batch_chars"] = str(OLLAMA_BATCH_CHARS)
        if offers[name].needs_model and not flags.llm_model:
            plan.settings["llm.model"] = _ask_model(plan, ask)
        elif settings.llm.model and plan.settings["llm.provider"] != settings.llm.provider:
            plan.settings["llm.model"] = ""  # it was the other provider's
    if flags.llm_model:
        plan.settings["llm.model"] = flags.llm_model


def _ask_model(plan: InitPlan, ask: Prompter) -> str:
    if ask.take_defaults:
        raise NotewatchError("Name the model too, with --llm-model.")
    models = list_models(Route("openai", base_url=plan.settings["llm.base_url"]))
    choice = ask.choose("Which model?", models, or_text=True) if models else ""
    while choice == "":
        choice = ask.text("Which model?")
    return models[choice] if isinstance(choice, int) else choice


def _ask_service(plan: InitPlan, flags: Flags, ask: Prompter) -> None:
    service = service_for(plan.paths)
    if flags.service is not None or not plan.start:
        plan.service = bool(flags.service)
    elif not service.is_reachable():
        plan.remarks.append(
            f"notewatch cannot start at login, because {service.platform} does not answer. "
            "Run `notewatch start` after each reboot."
        )
    else:
        question = f"Start notewatch whenever you log in, as a {service.platform} service?"
        plan.service = service.file.exists() or ask.confirm(question, True)


def _ask_claude(plan: InitPlan, flags: Flags, ask: Prompter) -> None:
    found = installed(plan.paths)
    if flags.claude is not None or found.hooks:
        plan.claude = bool(flags.claude)
    elif not found.program:
        plan.remarks.append(
            "Claude Code was not found. When you have it, run `notewatch claude install`."
        )
    else:
        question = "Let Claude Code use your notes? Those that fit a prompt are sent to Anthropic."
        plan.claude = ask.confirm(question, True)


def _ask_journal(plan: InitPlan, settings: Settings, flags: Flags, ask: Prompter) -> None:
    """Where Claude Code is set up already, the default changes nothing."""
    is_on, has_hooks = settings.claude.journal, bool(installed(plan.paths).hooks)
    if flags.journal is None and (is_on or not (plan.claude or has_hooks)):
        return
    question = (
        "Keep a short note of each Claude Code conversation in the vault, so that the next one "
        "knows where you stopped? No model is used."
    )
    settings.claude.journal = ask.confirm(question, not has_hooks, flags.journal)
    if settings.claude.journal != is_on:
        plan.settings["claude.journal"] = str(settings.claude.journal).lower()
    if settings.claude.journal and not is_on:
        plan.remarks.append("To add your earlier conversations, run `notewatch import claude`.")
