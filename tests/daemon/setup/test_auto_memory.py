import json

import pytest

from daemon.settings.paths import VaultPaths
from daemon.setup.doctor.auto_memory import check_auto_memory
from indexers.base.errors import NotewatchError


def test_the_auto_memory_folder_may_be_in_the_vault_but_not_the_vault(home):
    paths, file = VaultPaths(str(home / "Notes")), home / ".claude/settings.json"
    file.parent.mkdir()
    for folder in ("~/Notes/", str(home)):
        file.write_text(json.dumps({"autoMemoryDirectory": folder}))
        with pytest.raises(NotewatchError, match="Notes/Claude memory"):
            check_auto_memory(paths, str(home))
    file.write_text(json.dumps({"autoMemoryDirectory": "~/Notes/Claude memory"}))
    assert check_auto_memory(paths, str(home)).endswith("Notes/Claude memory")
