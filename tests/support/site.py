"""A small shop on loopback, and a project whose browser tests visit it."""

import shlex
import shutil
from urllib.parse import parse_qs

from tests.support.loopback import LoopbackServer, QuietHandler
from tests.support.programs import require

PASSWORD = "correct-horse-7"
PAGES = {
    "/": '<h1>Shop</h1><a href="/login">Sign in</a> <a href="/order?from=home">Order "now"</a>',
    "/login": """<input type=text placeholder=Search><form method=post>
        <input name=user type=email><input name=password type=password>
        <button>Go</button></form>""",
    "/order": """<form method=post><label>Name <input name=name></label>
        <label>Nickname <input name=nickname></label>
        <label>Size <select name=size><option>S<option>Large</select></label>
        <label><input type=checkbox name=gift> Gift</label>
        <label><input type=checkbox name=news checked> News</label><button>Send</button></form>""",
}
LOGIN = """*** Settings ***
Resource    notewatch.resource

*** Test Cases ***
Valid password
    Set Browser Timeout    120s    # a browser's first page is slow on a busy machine
    Open Site
    Set Browser Timeout    10s
    Log In    ada@example.com    %{SHOP_PASSWORD}
    Page Should Show    Welcome back
"""


class Shop(QuietHandler):
    def do_GET(self):
        self.server.agents.append(self.headers["User-Agent"])
        self.reply(PAGES.get(self.path.partition("?")[0], ""))

    def do_POST(self):
        form = parse_qs(self.read_body().decode())
        self.server.forms.append(form)
        if self.path != "/login":
            self.reply("Thank you")
        else:
            is_right = form == {"user": ["ada@example.com"], "password": [PASSWORD]}
            self.reply("<h1>Welcome back</h1>" if is_right else PAGES["/login"])

    def reply(self, page):
        self.send_body(200, {"Content-Type": "text/html; charset=utf-8"}, page.encode())


def serve_shop():
    server = LoopbackServer(Shop)
    server.forms, server.agents = [], []
    return server


def loopback_chromium(folder):
    """A `chromium` in `folder` that starts the real one, kept from every host but this machine."""
    real = require(shutil.which("chromium"), "Chromium")
    rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    folder.mkdir(parents=True, exist_ok=True)
    script = folder / "chromium"
    script.write_text(f'#!/bin/sh\nexec {shlex.join([real, rules])} --no-proxy-server "$@"\n')
    script.chmod(0o755)
    return script
