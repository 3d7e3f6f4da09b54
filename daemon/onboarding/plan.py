"""Finding out what the user wants, from flags, questions and what is set up already."""

import os
import re
import shlex
import shutil
from argparse import Namespace
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from daemon.claude.installed import installed
from daemon.locations import Place, find_place, known_vaults
from daemon.onboarding.asking import Asker, say
from daemon.onboarding.obsidian import obsidian_vaults
from daemon.service import service_for
from daemon.settings import Settings
from daemon.settings.file import load_settings
from indexers.errors import NotewatchError
from indexers.llm.checks import find_providers, list_models
from indexers.llm.provider import Route

_NEW_VAULT = "~/Notes"


@dataclass
class Plan:
    place: Place
    settings: dict[str, str] = field(default_factory=dict)
    starters: bool = False
    git_init: bool = False
    service: bool = False
    claude: bool = False
    start: bool = True
    skipped: list[str] = field(default_factory=list)  # what could not be offered, and why


def make_plan(args: Namespace) -> Plan:
    ask = Asker(args.yes)
    place = _choose_vault(args, ask)
    plan, settings, root = Plan(place, start=args.start), load_settings(place), Path(place.vault)
    question = "Does notewatch already look after this vault on another machine, the primary?"
    secondary = ask.confirm(question, settings.role == "secondary", args.secondary)
    if secondary != (settings.role == "secondary"):
        plan.settings["role"] = "secondary" if secondary else "primary"
    _ask_languages(plan, settings, args, ask)
    if not secondary:
        # A known vault that is empty may be a drive that is not mounted.
        is_empty = not root.exists() or all(name[0] == "." for name in os.listdir(root))
        plan.starters = is_empty and not place.is_known()
        _ask_git(plan, settings, args, ask)
    _ask_llm(plan, settings, args, ask)
    _ask_service(plan, args, ask)
    _ask_claude(plan, args, ask)
    return plan


def _choose_vault(args: Namespace, ask: Asker) -> Place:
    named = args.folder or args.vault or os.environ.get("NOTEWATCH_VAULT")
    while True:
        place = Place(named or _pick(ask))
        fault = _fault(place)
        if not fault and (
            os.path.isdir(place.vault) or ask.confirm(f"Create {place.vault}?", True)
        ):
            return place
        if named or ask.take_defaults:
            raise NotewatchError(fault or "Nothing was changed.")
        say(fault)


def _fault(place: Place) -> str:
    if Path.home().resolve().is_relative_to(place.vault):
        return f"{place.vault} holds far more than notes. Choose a folder inside it."
    if os.path.lexists(place.vault) and not os.path.isdir(place.vault):
        return f"{place.vault} is a file. A vault is a folder of notes."
    if place.is_known() and not os.path.isdir(place.vault):
        return f"{place.vault} has gone. Mount its drive, or make the folder again."
    return ""


def _pick(ask: Asker) -> str:
    in_use = []
    with suppress(NotewatchError):
        in_use.append(find_place().vault)
    here = [os.getcwd()] * os.path.isdir(".obsidian")
    found = dict.fromkeys([*here, *in_use, *obsidian_vaults(), *known_vaults()])
    vaults = list(filter(os.path.isdir, found))
    if ask.take_defaults and len(vaults) > 1 and not (here or in_use):
        raise NotewatchError(f"Name the vault: `notewatch init VAULT`. Found: {', '.join(vaults)}.")
    if vaults:
        choice = ask.choose("Which vault? A number, or a path:", [*vaults, "A new one"], True)
        if choice != len(vaults):
            return vaults[choice] if isinstance(choice, int) else _typed_path(choice)
    return _typed_path(ask.text("Which folder should hold your notes?", _NEW_VAULT))


def _typed_path(text: str) -> str:
    """A folder that is dragged into a terminal arrives quoted or escaped."""
    with suppress(ValueError):
        if not os.path.exists(text) and (text[0] in "'\"" or "\\ " in text):
            (text,) = shlex.split(text)
    return text


def _ask_languages(plan: Plan, settings: Settings, args: Namespace, ask: Asker) -> None:
    present, typed = ", ".join(settings.embedding.languages), args.languages
    if typed is None:
        question = "Which languages do you write and search in? Such as: english, portuguese"
        typed = ask.text(question, present, present or "as in my notes")
    names = [name for name in re.split(r"[\s,;/+&]+", typed.lower()) if name not in ("", "and")]
    if names != settings.embedding.languages:
        plan.settings["embedding.languages"] = ",".join(names)


def _ask_git(plan: Plan, settings: Settings, args: Namespace, ask: Asker) -> None:
    root = Path(plan.place.vault)
    if args.git is False and settings.git.enabled is not False and (root / ".git").exists():
        plan.settings["git.enabled"] = "false"
    elif args.git and settings.git.enabled is False:
        plan.settings["git.enabled"] = "true"
    if (root / ".git").exists() or args.git is False:
        return
    if not shutil.which("git"):
        plan.skipped.append("Git is not installed, so notes get no history.")
    elif larger := next((folder for folder in root.parents if (folder / ".git").exists()), None):
        question = f"The vault is inside the repository {larger}. Commit its notes there?"
        if not settings.git.enabled and ask.confirm(question, False, args.git):
            plan.settings["git.enabled"] = "true"
    else:
        question = "Keep a history of your notes on this machine, with `git init`?"
        plan.git_init = ask.confirm(question, True, args.git)


def _ask_llm(plan: Plan, settings: Settings, args: Namespace, ask: Asker) -> None:
    offers, name = {offer.name: offer for offer in find_providers()}, args.llm
    if not name and offers and settings.llm.provider == "none" and not ask.take_defaults:
        say("A language model can find the people, projects and decisions in your notes.")
        options = ["No model", *(offer.description for offer in offers.values())]
        name = ["", *offers][int(ask.choose("Which one?", options))]
    if name == "none":
        plan.settings["llm.provider"] = "none"
    elif name:
        if name not in offers:
            raise NotewatchError(f"The {name} program is not on the PATH.")
        plan.settings |= offers[name].settings
        if model := args.llm_model or (offers[name].needs_model and _ask_model(plan, ask)):
            plan.settings["llm.model"] = model


def _ask_model(plan: Plan, ask: Asker) -> str:
    if ask.take_defaults:
        raise NotewatchError("Name the model too, with --llm-model.")
    models = list_models(Route("openai", base_url=plan.settings["llm.base_url"]))
    choice = ask.choose("Which model?", models, or_text=True) if models else ""
    while choice == "":
        choice = ask.text("Which model?")
    return models[choice] if isinstance(choice, int) else choice


def _ask_service(plan: Plan, args: Namespace, ask: Asker) -> None:
    service = service_for(plan.place)
    if args.service is not None or not plan.start:
        plan.service = bool(args.service)
    elif not service.is_reachable():
        plan.skipped.append(
            f"There is no {service.platform} session. After a reboot: `notewatch start`."
        )
    else:
        question = f"Start at each login, as a {service.platform} service?"
        plan.service = service.file.exists() or ask.confirm(question, True)


def _ask_claude(plan: Plan, args: Namespace, ask: Asker) -> None:
    found = installed(plan.place)
    if args.claude is not None or found.hooks:
        plan.claude = bool(args.claude)
    elif not found.program:
        plan.skipped.append(
            "Claude Code was not found. Once it is there: `notewatch claude install`."
        )
    else:
        question = "Set up Claude Code? Passages of notes then go to Anthropic with your prompts."
        plan.claude = ask.confirm(question, True)
