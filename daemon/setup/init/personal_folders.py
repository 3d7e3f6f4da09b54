"""The folders of a vault whose names look personal: a diary, health, finance, one-to-ones."""

import re
from pathlib import Path

from indexers.vault.exclusions import Exclusions
from indexers.vault.names import name_words
from indexers.vault.paths import within_any
from indexers.vault.scan import Scanner


def _words(text: str) -> list[str]:
    """Drops case, accents, numbers and emoji: `03 Saúde` gives `saude`."""
    return name_words(re.sub(r"(?<=[a-z])(?=[A-Z])|\d+", " ", text))


# One of these words is enough: `Therapy sessions`.
_STRONG_WORDS = frozenset(
    _words("""diary diaries journaling journalling therapy counselling counseling medical payslips
    taxes passwords tagebuch tagebücher therapie terapia dagboek dagbok dagbog päiväkirja napló
    intime дневник 日记 日記 일기""")
)
# These count only by themselves: `Health & Fitness`, but not `Health checks` or `finance-api`.
_WEAK_WORDS = frozenset(
    _words("""journal journals personal private health fitness wellness mental doctor doctors
    medication mood dream dreams gratitude reflections finance finances financial money budget
    bank banking tax salary investments insurance family relationships dating secrets hr
    diário diários pessoal pessoais privado saúde finanças família impostos personales salud
    finanzas impuestos personnel perso privé santé impôts famille persönlich persönliches privat
    gesundheit finanzen steuern familie personale privato salute finanze famiglia persoonlijk
    gezondheid financiën personligt hälsa ekonomi helse sundhed økonomi terveys talous személyes
    egészség pénzügyek личное здоровье финансы семья 健康 个人 個人 私人 财务 財務 理财 家計簿 건강
    개인 재정""")
)
_FILLERS = frozenset(
    _words("""my and notes records log logs entries stuff life daily weekly monthly bullet morning
    home docs documents area e y et und meu minha mi mon mein meine""")
)
_ONE_TO_ONES = re.compile(
    r"""(?:one|1)[\W_]?(?:on|to)[\W_]?(?:one|1)(?!\d) | performance[\W_]?reviews?
    | (?<![\d.-])(?:1[-:∶꞉_x ]1|1-2-1)(?:'?s\b|\ (?:meeting|note|with)|$) | \b121s\b""",
    re.VERBOSE | re.IGNORECASE,
)


def looks_personal(name: str) -> bool:
    words = set(_words(name))
    if words & _STRONG_WORDS or _ONE_TO_ONES.search(name):
        return True
    return bool(words & _WEAK_WORDS) and words <= _WEAK_WORDS | _FILLERS


def personal_folders(root: Path, restricted: list[str]) -> dict[str, int]:
    """Returns the outermost ones that are not restricted yet, each with its number of files."""
    if not root.is_dir():
        return {}
    listing = Scanner(root, Exclusions(root), follow_symlinks=False).scan([""])
    found: dict[str, int] = {}
    for folder in sorted(listing.folders):
        is_held_back = within_any(folder, [*restricted, *found])
        if not is_held_back and looks_personal(folder.rpartition("/")[2]):
            files = (*listing.notes, *listing.attachments)
            found[folder] = sum(path.startswith(f"{folder}/") for path in files)
    return found
