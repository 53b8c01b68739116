"""Gathers the pictures of a written answer.

Each is kept as an *address* like `data:image/png;base64,...`, which a page can show without fetching anything.
"""

import base64
import hashlib
import io
import mimetypes
import re
from collections.abc import Mapping
from urllib.parse import quote

from olsgrade.grading.notebook.cells import Cell

ADDRESS = re.compile(r"data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]+")
LARGE = 400_000  # characters of an address. A larger photo is scaled down, and its original stays in the kept notebook
LONGEST_SIDE = 1600  # pixels, after scaling down


def move_out_of(text: str, cell: Cell, pictures: dict[str, str]) -> str:
    """Store each picture of a cell's text in `pictures` under a new name. Return the text, which then uses those names.

    A picture is either an attachment of the cell, or a `data:` address that is written out in the text. For example,
    `![](attachment:image.png)` becomes `![](attachment:3f9a0c71b2de)`. The new name is a hash of the picture, so two
    cells that each have an `image.png` do not clash.
    """

    def store(address: str) -> str:
        """Add one picture to `pictures`, and return its new name."""
        name = f"attachment:{hashlib.sha256(address.encode()).hexdigest()[:12]}"
        if name not in pictures:
            pictures[name] = _scaled_down(address)
        return name

    # One name may be the start of another, so the longer one must be replaced first.
    longest_name_first = sorted(cell.pictures, key=lambda name_and_address: len(name_and_address[0]), reverse=True)
    for name, address in longest_name_first:
        for spelling in (name, quote(name)):  # `my plot.png` or `my%20plot.png`
            link = f"attachment:{spelling}"
            if link in text:
                text = text.replace(link, store(address))
    return ADDRESS.sub(lambda match: store(match[0]), text)


def files_named_in(text: str, handed_in: Mapping[str, bytes]) -> dict[str, str]:
    """Return the address of each picture that was handed in as a file and that the text names, by its file name."""
    pictures = {}
    for path, data in handed_in.items():
        name = path.rpartition("/")[2]
        media_type = mimetypes.guess_type(path)[0] or ""
        if media_type.startswith("image/") and (name in text or quote(name) in text):
            pictures[name] = _scaled_down(address_of(media_type, data))
    return pictures


def address_of(media_type: str, data: bytes) -> str:
    """Return the `data:` address that holds these bytes."""
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def _scaled_down(address: str) -> str:
    """Return the address of a smaller JPEG of a large picture. One that is small or unreadable stays as it is."""
    if len(address) < LARGE:
        return address
    from PIL import Image, ImageOps

    try:
        data = base64.b64decode(address.partition(",")[2])
        original = Image.open(io.BytesIO(data), formats=["JPEG", "PNG", "WEBP"])
        picture = ImageOps.exif_transpose(original).convert("RGBA")  # upright, however the camera was held
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return address
    if max(picture.size) <= LONGEST_SIDE:
        return address
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    white = Image.new("RGBA", picture.size, "white")  # JPEG has no transparency
    jpeg = io.BytesIO()
    Image.alpha_composite(white, picture).convert("RGB").save(jpeg, "JPEG", quality=80)
    return address_of("image/jpeg", jpeg.getvalue())
