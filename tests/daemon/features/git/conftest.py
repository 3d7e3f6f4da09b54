import pytest

from tests.support.git import git


@pytest.fixture
def new_repo(vault):
    """A vault with two notes, in a repository that has no commit yet."""
    git(vault.root, "init", "-qb", "main")
    vault.set("embedding.provider", "none")
    vault.write("Tides.md", "High water is at noon.\n")
    vault.write("Ferry.md", "The ferry leaves at nine.\n")
    return vault


@pytest.fixture
def repo(new_repo):
    """An open vault that is a repository, with two notes committed."""
    with new_repo.opened():
        assert new_repo.call("commit")["committed"]
        yield new_repo
