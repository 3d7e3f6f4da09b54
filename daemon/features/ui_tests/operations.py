"""Records a run of UI tests. Only the CLI can start a run: the socket cannot."""

from threading import Lock

from msgspec import Struct

from daemon.api.registry import Params, operation
from daemon.features.notes.editor import NoteEditor
from daemon.features.notes.file_names import file_name
from daemon.features.ui_tests.history_note import NOTE_TYPE, new_note, with_run
from daemon.features.ui_tests.results import SuiteRun
from daemon.runtime.runtime import Runtime
from indexers.index.view import VaultView
from indexers.vault.paths import fold

_RECORDING = Lock()  # two first runs at once must not make two notes


class RecordParams(Params, kw_only=True):
    run: SuiteRun


class Recorded(Struct):
    path: str


@operation("test record")
def record_run(
    params: RecordParams, view: VaultView, editor: NoteEditor, runtime: Runtime
) -> Recorded:
    run = params.run
    with _RECORDING:
        notes = [note for note in view.notes() if note.type == NOTE_TYPE]
        for note in sorted(notes, key=lambda note: note.path):
            is_there = (view.root / note.path).exists()
            if is_there and fold(note.project) == fold(run.project):
                editor.change(note, lambda text: with_run(text, run))
                return Recorded(note.path)
        folder = f"{runtime.settings.memories.folder}/{file_name(run.project)}"
        name, text = f"{run.project} UI tests", with_run(new_note(run.project), run)
        return Recorded(editor.create(folder, name, text))
