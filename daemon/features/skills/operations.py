"""Listing, matching, creating, approving and promoting skills."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct, to_builtins

from daemon.api.registry import USER_AND_CLAUDE, Params, operation
from daemon.features.index.embedding import EmbeddingStage
from daemon.features.notes.editor import NoteEditor
from daemon.features.notes.header import compose, set_property
from daemon.features.notes.memory_note import one_line
from daemon.features.skills.autopilot import AutopilotStage
from daemon.features.skills.cues import as_typed
from daemon.features.skills.library import Library
from daemon.features.skills.promotions import check_promotable
from daemon.features.skills.skill import slug
from daemon.features.skills.stage import SkillsStage
from daemon.runtime.pipeline import Pipeline
from daemon.runtime.project import claude_home
from daemon.runtime.runtime import Runtime
from indexers.base.errors import NotewatchError
from indexers.index.view import VaultView
from indexers.privacy.audience import Audience

_NEAR_MISSES = 3

Line = Annotated[str, Meta(max_length=1000)]


class SkillEntry(Struct):
    name: str
    description: str
    triggers: tuple[str, ...]
    path: str
    state: str
    promoted: list[str]


class SkillList(Struct):
    folder: str
    skills: list[SkillEntry]
    problems: list[dict[str, str]]
    autopilot: list[dict[str, object]]


class MatchParams(Params, kw_only=True):
    prompt: str = ""
    cwd: str = ""


class SkillMatch(Struct):
    name: str
    path: str
    score: float | None  # None for a skill that only fits the project
    reason: str


class SkillMatches(Struct):
    skills: list[SkillMatch]
    near: list[SkillMatch]


class SkillNameParams(Params, kw_only=True):
    name: Line


class NewParams(SkillNameParams, kw_only=True):
    description: Annotated[Line, Meta(description="One line on what it is for.")] = ""
    triggers: Annotated[tuple[Line, ...], Meta(description="Words in a prompt that bring it.")] = ()
    instructions: Annotated[str, Meta(max_length=400_000)] = ""


class PromoteParams(SkillNameParams, kw_only=True):
    remove: Annotated[bool, Meta(description="Remove the promoted copy.")] = False
    claude_folder: str = ""  # the caller's, which need not be the daemon's


class Written(Struct):
    path: str
    state: str


class Promoted(Struct):
    path: str
    promoted: bool
    folders: list[str]


@operation("skills list", USER_AND_CLAUDE)
def list_skills(view: VaultView, stage: SkillsStage, autopilot: AutopilotStage) -> SkillList:
    folder = stage.settings.skills.folder
    stage.update_native_copies()
    library, promotions = Library(view, folder), stage.promotions
    skills = [
        SkillEntry(
            name=skill.name,
            description=skill.description,
            triggers=skill.triggers,
            path=skill.path,
            state="excluded" if library.is_restricted(skill) else skill.state,
            promoted=promotions.folders(skill),
        )
        for skill in library.skills
    ]
    unread = dict.fromkeys(library.unread, "It cannot be read just now.")
    problems = [
        {"path": path, "message": message} for path, message in (library.problems | unread).items()
    ]
    return SkillList(folder, skills, problems, to_builtins(autopilot.noticed))


@operation("skills match", needs="vectors", answers=Audience.CLAUDE)
def match_skills(
    params: MatchParams, stage: SkillsStage, embedding: EmbeddingStage
) -> SkillMatches:
    """Shows which skills the hooks would choose for the prompt, and for a session in `cwd`."""
    library, selector = stage.library(), stage.selector
    embedding.await_model()
    with suppress(NotewatchError):  # as in a hook, words then decide
        selector.embed(library)
    in_project = library.matcher.for_project(selector.project_tools(params.cwd, reread=True))
    found = SkillMatches([], [])
    for match in selector.rank(library, params.prompt, params.cwd):
        said = ", ".join(as_typed(cue, params.prompt) for cue in match.evidence)
        reason = f"the prompt says {said}" if said else "it is on a similar subject"
        entry = SkillMatch(match.skill.name, match.skill.path, round(match.score, 2), reason)
        if match.fits:
            found.skills.append(entry)
            in_project.pop(match.skill, None)
        elif len(found.near) < _NEAR_MISSES and match.skill not in in_project:
            found.near.append(entry)
    for skill, tool in in_project.items():
        found.skills.append(SkillMatch(skill.name, skill.path, None, f"the project uses {tool}"))
    return found


@operation("skills new")
def new_skill(params: NewParams, view: VaultView, editor: NoteEditor, runtime: Runtime) -> Written:
    folder = runtime.settings.skills.folder
    if not (name := one_line(params.name)):
        raise NotewatchError("A skill needs a name.")
    for other in Library(view, folder).skills:
        if slug(other.name) == slug(name):
            raise NotewatchError(f"There is a skill of that name already: {other.path}.")
    instructions = params.instructions.strip()
    properties = {
        "name": name,
        "description": one_line(params.description) or name,
        "trigger": list(filter(None, map(one_line, params.triggers))) or [name],
    }
    # A comment is never given to Claude, so the skill is inactive until it has instructions.
    body = instructions or "%% Write the instructions for Claude below this line. %%"
    path = editor.create(folder, name, compose(properties, body))
    return Written(path, "active" if instructions else "empty")


@operation("skills approve")
def approve_skill(
    params: SkillNameParams, view: VaultView, editor: NoteEditor, runtime: Runtime
) -> Written:
    folder = runtime.settings.skills.folder
    skill = Library(view, folder).find(params.name)
    if skill.state != "draft":
        raise NotewatchError(f"{skill.path} is not a draft.")
    note = editor.find(skill.path)
    editor.change(note, lambda text: set_property(text, "draft", False))
    return Written(skill.path, Library(view, folder).find(skill.path).state)


@operation("skills promote")
def promote_skill(
    params: PromoteParams, view: VaultView, pipeline: Pipeline, stage: SkillsStage
) -> Promoted:
    pipeline.refresh([folder := stage.settings.skills.folder])
    library = Library(view, folder)
    skill = library.find(params.name)
    if params.remove:
        folders = stage.promotions.remove(skill)
    else:
        parent = Path(params.claude_folder or claude_home()).absolute() / "skills"
        check_promotable(library, skill)  # here, since Claude's library lacks a restricted skill
        masked = stage.library()
        folders = [str(stage.promotions.add(masked, masked.find(skill.path), parent))]
    stage.update_native_copies()
    return Promoted(skill.path, not params.remove, folders)
