"""Pictures, PDFs and canvases with known words in them."""

import io
import json
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

# The HEIC reader cannot write, so this one is kept. It reads "Harbour ferry timetable".
HEIC = Path(__file__).with_name("timetable.heic")


def drawn(text, size=(640, 160), background="white", ink="black", mode="RGB", at=(20, 30)):
    image = Image.new(mode, size, background)
    ImageDraw.Draw(image).text(at, text, fill=ink, font=ImageFont.load_default(32), spacing=16)
    return image


def saved(image, kind="PNG", **options):
    image.save(out := io.BytesIO(), kind, **options)
    return out.getvalue()


def picture(text, kind="PNG", **options):
    return saved(drawn(text), kind, **options)


def scanned_pdf(*texts):
    first, *rest = (drawn(text, (850, 1100)) for text in texts)
    return saved(first, "PDF", save_all=True, append_images=rest)


def text_pdf(*texts, locked=False):
    """A page for each text. `locked` gives it a password that nobody knows."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(texts)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(texts)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for text in texts:
        lines = " ".join(f"({line}) Tj T*" for line in text.splitlines())
        stream = f"BT /F 10 Tf 12 TL 50 740 Td {lines} ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects) + 2} 0 R"
            "/Resources<</Font<</F 3 0 R>>>>>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]"
    count, encryption = len(objects) + 1, lock if locked else ""
    trailer = f"trailer\n<</Size {count}/Root 1 0 R{encryption}>>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {count}\n{table}{trailer}\n".encode()


def canvas(*cards, files=(), edges=()):
    nodes = [{"id": f"t{n}", "type": "text", "text": text} for n, text in enumerate(cards)]
    nodes += [{"id": f"f{n}", "type": "file", "file": path} for n, path in enumerate(files)]
    return json.dumps({"nodes": nodes, "edges": [{"id": "e", "label": label} for label in edges]})
