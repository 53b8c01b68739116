"""The pictures in a written answer, as data addresses that a page can show without fetching anything."""

import base64
import hashlib
import io
import mimetypes
import re
from collections.abc import Mapping
from urllib.parse import quote

from olsgrade.grading.notebook.cells import Cell

PASTED = re.compile(r"data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]+")
LARGE = 400_000  # characters; a photo above this is scaled down, and its original stays in the kept notebook
LONGEST_SIDE = 1600


def taken_out(text: str, cell: Cell, pictures: dict[str, str]) -> str:
    """Moves the cell's pictures to `pictures`, each under a name that follows from its content."""

    def name_for(address: str) -> str:
        name = f"attachment:{hashlib.sha256(address.encode()).hexdigest()[:12]}"
        if name not in pictures:
            pictures[name] = _fitted(address)
        return name

    for name, address in sorted(cell.pictures, key=lambda each: -len(each[0])):
        for spelling in (name, quote(name)):
            if f"attachment:{spelling}" in text:
                text = text.replace(f"attachment:{spelling}", name_for(address))
    return PASTED.sub(lambda match: name_for(match[0]), text)


def beside(text: str, handed_in: Mapping[str, bytes]) -> dict[str, str]:
    """Pictures that were handed in with the notebook, and that the text names."""
    found = {}
    for path, data in handed_in.items():
        name, kind = path.rpartition("/")[2], mimetypes.guess_type(path)[0] or ""
        if kind.startswith("image/") and (name in text or quote(name) in text):
            found[name] = _fitted(_address(kind, data))
    return found


def _fitted(address: str) -> str:
    if len(address) < LARGE:
        return address
    from PIL import Image, ImageOps

    try:
        data = io.BytesIO(base64.b64decode(address.partition(",")[2]))
        picture = ImageOps.exif_transpose(Image.open(data, formats=["JPEG", "PNG", "WEBP"])).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return address
    if max(picture.size) <= LONGEST_SIDE:
        return address
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    on_white.save(smaller := io.BytesIO(), "JPEG", quality=80)
    return _address("image/jpeg", smaller.getvalue())


def _address(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
