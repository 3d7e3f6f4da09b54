"""A summary of a conversation. Its size does not grow with the conversation's length."""

from collections import Counter, deque

from daemon.features.journal.retries import Retries
from daemon.features.journal.steps import Step, StepKind
from daemon.features.recall.turns import is_small_talk

_FIRST_PROMPTS, _LAST_PROMPTS = 2, 4
_WORK_TOOLS = _WORK_PROMPTS = 3  # without a change to a file, this many make it real work
_SAID = (StepKind.PROMPT, StepKind.REPLY)


class ConversationSummary:
    def __init__(self, has_held_back: bool = False) -> None:
        self.started = self.ended = ""
        self.first_prompts: list[str] = []
        self.last_prompts = deque[str](maxlen=_LAST_PROMPTS)
        self.prompt_count = self.tool_count = 0
        self.replies = deque[str](maxlen=2)  # the last words of the last exchanges
        self.is_cut_off = False  # Claude had not finished its answer
        self.last_exchange_has_edits = False
        self.has_held_back = has_held_back
        self.files = Counter[str]()
        self.commits: dict[str, str] = {}  # hashes by subject, so an amended one is listed once
        self.tasks: dict[str, str] = {}
        self.retries = Retries()

    @property
    def is_real_work(self) -> bool:
        if self.files or self.commits or self.retries.solved:
            return True
        is_long = self.tool_count >= _WORK_TOOLS or self.prompt_count >= _WORK_PROMPTS
        return is_long and bool(self.first_prompts)

    def add(self, exchange: list[Step]) -> None:
        self.has_held_back |= any(step.kind is StepKind.GIVEN_HELD_BACK for step in exchange)
        exchange = [step for step in exchange if step.kind is not StepKind.GIVEN_HELD_BACK]
        if not exchange:
            return
        first, last = exchange[0], exchange[-1]
        self.started, self.ended = self.started or first.time, last.time or self.ended
        tools = [step for step in exchange if step.kind not in _SAID]
        is_request = (
            first.kind is StepKind.PROMPT and bool(first.text) and not is_small_talk(first.text)
        )
        if is_request and first.text not in (*self.first_prompts, *self.last_prompts):
            self.prompt_count += 1
            is_early = self.prompt_count <= _FIRST_PROMPTS
            (self.first_prompts if is_early else self.last_prompts).append(first.text)
        if is_request or tools:  # "You're welcome" is not how the work ended
            replies = [step.text for step in exchange if step.kind is StepKind.REPLY]
            self.replies.extend(filter(None, replies[-1:]))
            self.is_cut_off = last.kind is not StepKind.REPLY
            self.last_exchange_has_edits = any(step.kind is StepKind.EDIT for step in tools)
        for step in tools:
            self._add_tool(step)

    def _add_tool(self, step: Step) -> None:
        self.tool_count += 1
        self.retries.add(step)
        if step.kind is StepKind.EDIT:
            self.files[step.text] += 1
        elif step.kind is StepKind.COMMIT:
            self.commits[step.text or step.key] = step.key
        elif step.kind is StepKind.NEW_TASK_LIST:
            self.tasks.clear()
        elif step.kind is StepKind.OPEN_TASK and step.text:
            self.tasks[step.key] = step.text
        elif step.kind is StepKind.CLOSE_TASK:
            self.tasks.pop(step.key, None)
        elif step.kind is StepKind.OPEN_HELD_BACK:
            self.has_held_back = True
