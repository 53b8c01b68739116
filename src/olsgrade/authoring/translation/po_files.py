"""Brings one PO file in step with its English, and finds what is wrong with it."""

import io
import re
from collections import Counter
from pathlib import Path
from typing import Any

from babel import Locale
from babel.messages import Catalog, pofile

from olsgrade.authoring.translation import segments
from olsgrade.common import files
from olsgrade.common.messages import catalogue
from olsgrade.grading import languages

NUMBER, THOUSANDS = re.compile(r"\d+(?:[.,]\d+)*"), re.compile(r"(?<=\d)[,\u202f](?=\d{3}\b)")
LINK = re.compile(r"\]\([^)]*\)|<!--.*?-->")
LISTED = 5  # faults in one file


def update(path: Path, template: Catalog, language: str) -> str:
    catalog = languages.read(path)
    catalog.locale = Locale.parse(language)
    catalog.update(template, update_creation_date=False, keep_user_comments=True)
    written = io.BytesIO()
    pofile.write_po(written, catalog, width=120, no_location=True, ignore_obsolete=True, omit_header=True)
    fields = (
        f"Language: {language}",
        f"Plural-Forms: {catalog.plural_forms}",
        "Content-Type: text/plain; charset=utf-8",
    )
    header = 'msgid ""\nmsgstr ""\n' + "".join(f'"{each}\\n"\n' for each in fields) + "\n"
    # Babel would flag any text with braces or a percent sign as a format, and editors would then refuse it.
    body = re.sub(rb"#, python(-brace)?-format\n|, python(-brace)?-format", b"", written.getvalue())
    files.write(path, header.encode() + body.rstrip() + b"\n")
    waiting = sum(not _is_done(each) for each in catalog if each.id)
    return f"{path}: {waiting} of {len(catalog)} texts are still to translate."


def faults(path: Path, template: Catalog, language: str) -> list[str]:
    catalog, found = languages.read(path), []
    for english in (each for each in template if each.id):
        entry, start = catalog.get(english.id, english.context), f"{_forms(english.id)[0][:60]!r}"
        if entry is None or entry.id != english.id or not _is_done(entry):
            found.append(f"{path}: {start} is not translated, or its English has changed since.")
        elif what := _difference_in_forms(_forms(english.id), _forms(entry.string)):
            found.append(f"{path}: the translation of {start} has other {what}.")
    rest = [f"{path} has {len(found) - LISTED} more such faults."] * (len(found) > LISTED)
    advice = (
        f"Run `olsgrade translate {language}` and mend that file, or take {language} out of translations/taught.txt."
    )
    return [*found[:LISTED], *rest, advice] if found else []


def difference(english: str, other: str) -> str:
    """What a translation must keep, if it does not. Code that quotes our own words is translated with them."""
    (code, ours), (other_code, theirs) = _parts(english), _parts(other)
    quoted = {each for each in code if " " in each and _quotes_us(each)}
    if code.total() != other_code.total() or any(
        other_code[each] < count for each, count in code.items() if each not in quoted
    ):
        return "code"
    return next((name for name in ours if ours[name] != theirs[name]), "")


def _difference_in_forms(english: list[str], translated: list[str]) -> str:
    """The plural must match the English in full. Another form may leave a field out, as "one point" does."""
    known = {field for form in english for field in _fields(form)}
    if any(not _fields(form) <= known for form in translated):
        return "fields"
    return difference(english[-1], translated[-1])


def _fields(text: str) -> set[str]:
    return set(segments.FIELD.findall(segments.FORMULA.sub("", text).replace(":,}", "}")))


def _parts(text: str) -> tuple[Counter[str], dict[str, object]]:
    fields = _fields(text)
    code, text = segments.CODE.findall(text), segments.CODE.sub(" ", text)
    formulas, text = segments.FORMULA.findall(text), segments.FORMULA.sub(" ", text)
    return Counter(code), {
        "formulas": Counter(segments.WORDS_IN_A_FORMULA.sub("", each) for each in formulas),
        "fields": fields,
        "links": Counter(LINK.findall(text)),
        "numbers": Counter(NUMBER.findall(THOUSANDS.sub("", segments.FIELD.sub(" ", text)))),
    }


def _quotes_us(code: str) -> bool:
    words = code.strip("`#0123456789 ")
    return any(words in text for text in catalogue().values() if isinstance(text, str))


def _is_done(entry: Any) -> bool:
    return not entry.fuzzy and all(_forms(entry.string or ""))


def _forms(text: Any) -> list[str]:
    return [text] if isinstance(text, str) else list(text)
