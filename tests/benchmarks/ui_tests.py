"""How much `notewatch test` prints for a failing browser test."""

from pathlib import Path

from tests.support.site import LOGIN, PASSWORD, loopback_chromium, serve_shop
from tests.support.vault import Vault

FAILURES = {
    "a refused login": (LOGIN, "wrong-password"),
    "a missing button": (LOGIN + "    Press Button    Checkout\n", PASSWORD),
    "an ambiguous selector": (LOGIN + "    Visit    /order\n    Click    input\n", PASSWORD),
}


def run(bench):
    vault, project = Vault(bench.scratch / "ui-vault"), bench.scratch / "shop"
    project.mkdir()
    vault.set("embedding.provider", "none")
    browser = loopback_chromium(bench.scratch / "bin")
    with serve_shop() as shop:
        for name, (suite, password) in FAILURES.items():
            (project / "login.robot").write_text(suite)
            words = ("test", "--url", shop.url, "--browser", browser)
            done = vault.run(*words, cwd=project, env={"SHOP_PASSWORD": password})
            assert done.stdout.startswith("0 passed, 1 failed"), done
            logs = Path(done.stdout.partition("Logs: ")[2].partition("\n")[0])
            printed, full = len(done.stdout + done.stderr), (logs / "output.xml").stat().st_size
            value = f"{printed} characters; its output.xml has {full:,}"
            bench.row(f"The summary of a failing browser test: {name}", value, "under 1,000")
