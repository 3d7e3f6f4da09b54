"""Credentials that need no label: vendors' tokens, private keys, and parts of commands and URLs."""

import re
from dataclasses import dataclass

from indexers.privacy.credentials.labels import MASK
from indexers.privacy.credentials.values import Span, is_placeholder


@dataclass(frozen=True, eq=False)
class Shape:
    """`pattern` is tried where one of the lower-case `triggers` starts. Its group is the value."""

    triggers: tuple[str, ...]
    pattern: re.Pattern[str]
    has_placeholders: bool = True

    def find(self, text: str, start: int) -> Span | None:
        if not (match := self.pattern.match(text, start)):
            return None
        group = match.lastindex or 0
        is_not_value = match[group] == MASK or (
            self.has_placeholders and is_placeholder(match[group])
        )
        return None if is_not_value else match.span(group)


def _token(prefixes: str, rest: str) -> Shape:
    """A vendor's token. It needs a capital or a digit, unlike `sk-learn-style-estimators`."""
    start = "|".join(map(re.escape, prefixes.split()))
    pattern = rf"(?<![^\W_])(?<!\w-)(?:{start})(?=[\w.-]{{0,60}}[A-Z0-9]){rest}"
    return Shape(tuple(prefixes.lower().split()), re.compile(pattern, re.ASCII), False)


_ARGUMENT = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|(?![-"'])([^\s`;|]{1,200}))"""
_QUOTED = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})')"""
_SAME_COMMAND = r"(?:[^\n|;`]|(?<=\\)\n|(?<=\\ )\n){0,400}?"


def _after(triggers: str, between: str, value: str = _ARGUMENT) -> Shape:
    """A value that follows one of the comma-separated `triggers`."""
    names = tuple(name.strip() for name in triggers.split(","))
    start = "|".join(map(re.escape, names))
    return Shape(names, re.compile(rf"(?<![a-zA-Z])(?i:{start}){between}{value}"))


def _option(programs: str, flag: str, value: str = _ARGUMENT) -> Shape:
    """The value of a command-line option of one of these programs."""
    return _after(programs, rf"[\w.-]{{0,20}}(?= ){_SAME_COMMAND}\s{flag}", value)


_AFTER_USER = r"""["']?[^\s:"']{1,100}[:,%]((?!//)[^\s"'`]{1,200})"""
_COMPLEX = r"(?=\S{0,60}\d)(?=\S{0,60}[A-Z!#$])(?=\S{0,60}[a-z])([\w!#$%^&*+?~-]{8,60})(?![^\s`,@])"
_KEY_LINES = r"""(?:(?:[\s>"',+]|\\[rn]){0,80}(?:[A-Za-z0-9+/=]{16,}|[\w-]{1,20}:\ \S+))+"""
_PRIVATE_KEY = rf"""-----BEGIN[ A-Z0-9]{{0,40}}PRIVATE\ KEY[ A-Z]{{0,40}}-----
    (?:(?:[^-]|-(?!----))*+-----END[ A-Z0-9]{{0,80}}-----
    | {_KEY_LINES}(?:\s{{1,80}}[A-Za-z0-9+/]+=*$)?)"""

SHAPES = (
    Shape(("-----begin",), re.compile(_PRIVATE_KEY, re.VERBOSE | re.MULTILINE), False),
    _token("sk- sk_ pk_ rk_ pk- rk-", r"[\w-]{16,}"),
    _token(
        """ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ hf_ npm_ dop_v1_ doo_v1_ shpat_ shpss_ shpca_ whsec_
        gsk_ lin_api_ ntn_ sbp_ r8_ nfp_ glsa_ glc_ sntrys_ sntryu_ pscale_pw_ pscale_tkn_ lsv2_""",
        r"\w{20,}=*",
    ),
    _token("glpat- glrt- xoxb- xoxp- xoxa- xoxs- xoxe- xoxc- xoxr- xapp- pypi-", r"[\w-]{10,}"),
    _token(
        """AIza GOCSPX- ya29. dckr_pat_ figd_ tskey- xai- pplx- nvapi- PMAK- hvs. dp.pt. dp.st.
        ATATT sq0atp- sq0csp- xkeysib- AGE-SECRET-KEY-""",
        r"[\w=-]{20,}",
    ),
    _token("AKIA ASIA", r"[A-Z0-9]{16}"),
    _token("SG.", r"[\w-]{16,}\.[\w-]{16,}"),
    _token("eyJ", r"[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*"),
    Shape((":aa",), re.compile(r"(?<=\d{8}):(AA[\w-]{30,})")),  # a Telegram bot
    _after("hooks.slack.com/services/, api/webhooks/", "", r"(?=\w{0,20}\d)([\w/-]{20,})"),
    Shape(("://",), re.compile(r"://[^\s:/]{0,100}:(?!\d+[/?#])([^\s/]{1,200})@")),
    # A token as the user name.
    Shape(("://",), re.compile(r"://(?=[a-zA-Z_-]{0,60}\d)([\w-]{24,200})@")),
    _after("authorization", r"""["']?[:=] ?["']?(?i:basic|bearer|token) +""", r"([\w.~+/=-]{8,})"),
    _option("mysql, mariadb, 7z", "-p"),
    _option(
        "sshpass, mongo, docker login, podman login, helm registry, az login, oc login", "-p ?"
    ),
    _option("sqlcmd, ipmitool, mosquitto_, zip, unzip", "-P "),
    _option("redis-cli, valkey-cli", "-a "),
    _option("ldapsearch, ldapadd, ldapmodify, ldapwhoami, add-generic-password", "-w "),
    _option("ssh-keygen", "-[NP] "),
    _option("openssl", "(?:-k |-pass(?:in|out)? pass:)"),
    _option("snmpwalk, snmpget", "-c "),
    _option(
        "curl, lftp, smbclient, http , https ", "(?:-[a-zA-Z]{0,3}[uU] ?|--user[ =])", _AFTER_USER
    ),
    _after("admin, root", "(?::| ?/ ?)", _COMPLEX),
    _after("wifi, wi-fi, wlan, ssid", r"[*_]{0,2}:[^\n/]{1,40} / ", _COMPLEX),
    Shape(("@",), re.compile(rf"(?<=\w)@[\w.-]{{1,60}}\.[a-z]{{2,20}} / {_COMPLEX}")),
    Shape((";p:",), re.compile(r";P:((?:\\.|[^;\\\n]){1,80});")),  # a Wi-Fi QR code
    Shape((":5432:",), re.compile(r":5432:[\w*-]{1,63}:[\w*-]{1,63}:([^\s`]{1,200})")),  # .pgpass
    _after(
        "wpa_passphrase, add_user, change_password", r" \S{1,100} ", rf"{_ARGUMENT}(?= ?(?:`|$|\n))"
    ),
    # A router's configuration.
    _after("password 0, password 7, secret 0, secret 5", " ", r"(\S{4,200})(?= ?(?:$|\n))"),
    _option("xfreerdp, cmdkey", "/p(?:ass)?:"),
    _after("http -a, https -a, --auth", "[ =]", _AFTER_USER),
    _after("htpasswd", r" -\w{0,4}b\w{0,4} (?:\S{1,200} ){1,2}"),
    _after("net user", r" \S{1,100} (?![/*])"),
    _after("sqlplus", r" \w{1,100}/", r"([^\s@]{1,200})"),
    _after("echo, printf", " (?:-n )?", rf"{_ARGUMENT} ?\| ?(?:sudo -\w*S|[^\n|]{{0,200}}-stdin)"),
    _after("echo", " ", rf"""{_AFTER_USER}["']? ?\| ?(?:sudo )?chpasswd"""),
    _after("identified", r"(?i: with \w{1,40})?(?i: by) ", _QUOTED),
    _after("convertto-securestring", " (?:-String )?", _QUOTED),
    _after("auth=(, basicauth(, httpbasicauth(, .login(", r"[^\n,()]{1,100}, ?", _QUOTED),
)
