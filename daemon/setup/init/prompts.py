"""`init`'s questions on stderr, which leaves stdout to the result."""

import sys

from daemon.terminal.style import plain
from indexers.base.errors import NotewatchError


class Prompter:
    def __init__(self, take_defaults: bool) -> None:
        self.take_defaults = take_defaults

    def say(self, text: str = "") -> None:
        print(plain(text), file=sys.stderr, flush=True)

    def text(self, question: str, default: str = "", shown: str = "") -> str:
        if self.take_defaults:
            return default
        hint = f" [{shown or default}]" if shown or default else ""
        print(plain(f"{question}{hint} "), end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            self.say()
            raise NotewatchError("The input ended before an answer. Pass --yes for the defaults.")
        return line.strip() or default

    def confirm(self, question: str, default: bool, given: bool | None = None) -> bool:
        """`given` is the answer from a flag."""
        if given is None and not self.take_defaults:
            self.say()
        while given is None:
            answer = self.text(question, "yes" if default else "no", "Y/n" if default else "y/N")
            given = {"y": True, "yes": True, "n": False, "no": False}.get(answer.lower())
        return given

    def choose(self, question: str, options: list[str], or_text: bool = False) -> int | str:
        """Returns the option's index, 0 by default. With `or_text`, other text is returned too."""
        if not self.take_defaults:
            for number, option in enumerate(options, 1):
                self.say(f"  {number}. {option}")
        while True:
            answer = self.text(question, "1")
            if answer.isdecimal() and 1 <= int(answer) <= len(options):
                return int(answer) - 1
            if or_text and not answer.isdecimal():
                return answer

    def choose_some(self, question: str, options: list[str]) -> list[str]:
        """Returns all of them by default. The caller has shown them, numbered from 1."""
        while True:
            answer = self.text(question, "yes", "Y/n, or some of the numbers").lower()
            if answer in ("y", "yes", "n", "no"):
                return options if answer.startswith("y") else []
            numbers = answer.replace(",", " ").split()
            if numbers and all(n.isdecimal() and 1 <= int(n) <= len(options) for n in numbers):
                return [options[int(number) - 1] for number in dict.fromkeys(numbers)]
