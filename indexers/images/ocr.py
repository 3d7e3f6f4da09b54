"""The text in a picture, by rapidocr, whose models come in its wheel. For the worker."""

import os
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from PIL import Image

_MAX_WIDTH = 2560
_OVERLAP = 120  # between the strips of a long screenshot: more than a line of text


class _Box(NamedTuple):
    middle: float
    left: float
    height: float
    text: str
    score: float


class Ocr:
    def __init__(self, threads: int) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
        from rapidocr import RapidOCR

        self._engine = RapidOCR(
            params={
                "Global.log_level": "error",
                "Global.max_side_len": _MAX_WIDTH,
                # It turns some long upright lines over, and they are then lost.
                "Global.use_cls": False,
                # Lines are found in a small copy, and read at full size.
                "Det.limit_type": "max",
                "Det.limit_side_len": 1280,
                "Rec.rec_batch_num": 1,  # a batch is padded to its longest line
                "EngineConfig.onnxruntime.intra_op_num_threads": threads,
            }
        )
        # The models load on first use.
        self._engine(Image.new("RGB", (64, 32)), use_det=False)
        self._engine(Image.new("RGB", (64, 32)), use_det=True)

    def read(self, pixels: Image.Image) -> tuple[str, str]:
        """All the text, in rows from the top, and the line that looks most like a headline."""
        if pixels.width > _MAX_WIDTH:
            pixels.thumbnail((_MAX_WIDTH, pixels.height))
        if min(pixels.size) < 12:  # a spacer or a rule
            return "", ""
        boxes = sorted(self._boxes(pixels))
        rows: list[list[_Box]] = []
        for box in boxes:
            if rows and box.middle - rows[-1][0].middle < min(box.height, rows[-1][0].height) / 2:
                rows[-1].append(box)
            else:
                rows.append([box])
        lines = ("  ".join(box.text for box in sorted(row, key=lambda b: b.left)) for row in rows)
        return "\n".join(lines), _headline(boxes, pixels.height)

    def _boxes(self, pixels: Image.Image) -> Iterator[_Box]:
        """A long screenshot is read in strips: shrunk as a whole, its text would vanish."""
        step = max(int(2.4 * pixels.width), 1280)
        for start in range(0, pixels.height, step):
            top, bottom = max(0, start - _OVERLAP), min(pixels.height, start + step + _OVERLAP)
            found = self._engine(pixels.crop((0, top, pixels.width, bottom)))
            if not getattr(found, "txts", None):
                continue
            for corners, text, score in zip(found.boxes, found.txts, found.scores, strict=True):
                middle = top + float(corners[:, 1].mean())
                if start <= middle < start + step:
                    height = float(corners[3, 1] - corners[0, 1])
                    yield _Box(middle, float(corners[:, 0].min()), height, text.strip(), score)


def _headline(boxes: list[_Box], height: int) -> str:
    """Large, near the top, and of a few words."""
    sure = (box for box in boxes if box.score > 0.9)  # a row of icons can pass for a word
    worded = [box for box in sure if sum(map(str.isalpha, box.text)) > max(3, len(box.text) / 2)]
    if not worded:
        return ""
    usual = max(1, statistics.median(box.height for box in worded))

    def prominence(box: _Box) -> float:
        return min(box.height / usual, 2) - box.middle / height + 0.3 * (10 <= len(box.text) <= 60)

    return max(worded, key=prominence).text
