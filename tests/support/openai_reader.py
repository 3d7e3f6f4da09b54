"""A stand-in for a model's judgement: it answers notewatch's prompts by simple rules."""

import re

from tests.support.openai_mock import blank

PEOPLE = {"Arthur", "Arthur Dent", "Ada", "Maria Silva"}
_NAME = re.compile(r"(?<![\w'])[A-Z]\w{2,}(?: [A-Z]\w{2,})*")
_COMMON = {"The", "This", "Our", "Nobody"}


def notes_in(text):
    return re.findall(r"<note>\n<title>(.*?)</title>\n(.*?)\n</note>", text, re.DOTALL)


def entity(name, kind, quote, aliases=()):
    return {"quote": quote, "name": name, "type": kind, "aliases": list(aliases)}


def relation(source, kind, target, quote):
    return {"quote": quote, "source": source, "type": kind, "target": target}


def find_facts(text):
    """Capitalised words are entities, and `A uses B` is a relation."""
    entities, relations = [], []
    for _, body in notes_in(text):
        seen = set(_COMMON)
        for sentence in re.split(r"(?<=[.!?])\s+|\n", body):
            names = _NAME.findall(sentence)
            if len(seen) < len(_COMMON) + 6 and len(sentence) < 200:
                kinds = {name: "Person" if name in PEOPLE else "Technology" for name in names}
                entities += [
                    entity(n, kind, sentence) for n, kind in kinds.items() if n not in seen
                ]
                seen.update(names)
                if len(names) == 2 and " uses " in sentence:
                    relations.append(relation(names[0], "USES", names[1], sentence))
    return {"entities": entities, "relations": relations}


def read(request):
    """For `OpenAiMock(read)`. An entity is described by its first quotation."""
    asked = request.schema["properties"]
    if "entities" in asked:
        return find_facts(request.text)
    if "descriptions" in asked:
        lines = [(name, body.partition("\n")[0]) for name, body in notes_in(request.text)]
        return {"descriptions": [{"name": name, "description": line} for name, line in lines]}
    return blank(request.schema)


def extractions(api):
    """The requests for entities."""
    return [r for r in api.requests if "entities" in r.schema["properties"]]
