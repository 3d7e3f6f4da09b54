"""Running a provider's command-line program, away from the user's projects and API keys."""

import json
import os
import shutil
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from indexers.models.llm.logins import program_environment
from indexers.models.llm.provider import Failure, ProviderError, Route

# A prompt that began with the user's text could be taken for a slash command.
PREAMBLE = "The material to work on follows.\n\n"
BUSY_SECONDS = 15  # neither program passes on a server's Retry-After


class Program:
    def __init__(self, route: Route) -> None:
        self.route = route
        self._running: set[subprocess.Popen[bytes]] = set()

    def run(
        self, arguments: list[str], prompt: str, folder: str, variables: Mapping[str, str]
    ) -> tuple[list[dict[str, Any]], str]:
        """Returns the JSON lines that the program printed, and the end of its error output."""
        name = os.path.expanduser(self.route.program) or self.route.provider
        if not (program := shutil.which(name)):
            raise ProviderError(Failure.DOWN, f"There is no program {name}. Set llm.program.")
        environment = program_environment(self.route.provider, os.environ)
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                [os.path.abspath(program), *arguments],
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=folder,
                env=environment | dict(variables),
                start_new_session=True,  # so that its own children can be ended with it
            )
        except OSError as error:
            raise ProviderError(Failure.DOWN, f"{program}: {error.strerror}.") from None
        with process:
            self._running.add(process)
            try:
                out, err = process.communicate(prompt.encode(errors="replace"), self.route.timeout)
            except subprocess.TimeoutExpired:
                raise ProviderError(Failure.DOWN, "No answer in llm.timeout_seconds.") from None
            finally:
                self._running.discard(process)
                _kill(process)
        lines = []
        for line in out.split(b"\n"):
            if line.startswith(b"{"):
                with suppress(ValueError):
                    lines.append(json.loads(line))
        error_output = err.decode(errors="replace").strip()[-200:]
        return lines, error_output or f"It ended with status {process.returncode}."

    def models(self) -> list[str]:
        return []

    def close(self) -> None:
        for process in list(self._running):
            _kill(process)


def _kill(process: subprocess.Popen[bytes]) -> None:
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
