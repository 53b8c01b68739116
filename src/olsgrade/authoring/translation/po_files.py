"""Brings one PO file in step with its English, and finds what is wrong with it."""

import io
import re
from collections import Counter
from pathlib import Path
from typing import Any

from babel import Locale
from babel.messages import Catalog, pofile

from olsgrade.authoring import segments
from olsgrade.common import files
from olsgrade.common.messages import catalogue
from olsgrade.grading import languages

NUMBER, THOUSANDS = re.compile(r"\d+(?:[.,]\d+)*"), re.compile(r"(?<=\d)[,\u202f](?=\d{3}\b)")
LINK = re.compile(r"\]\([^)]*\)|<!--.*?-->")
LISTED = 5  # faults in one file
HEADING_NUMBER = re.compile(r"^(?P<word>[^\W\d]+ )?(?P<number>\d+)(?= ?[:.] )")  # "Exercise 3: ..." or "3. ..."


def update(path: Path, template: Catalog, language: str) -> str:
    """Give the file the template's entries, and return a sentence on how many are still to translate."""
    renumber(path, template, language)
    catalog = languages.read(path)
    catalog.locale = Locale.parse(language)
    catalog.update(template, update_creation_date=False, keep_user_comments=True)
    catalog.obsolete.clear()
    _write(path, catalog, language)
    waiting = sum(not _is_done(entry) for entry in catalog if entry.id)
    return f"{path}: {waiting} of {len(catalog)} texts are still to translate."


def renumber(path: Path, template: Catalog, language: str) -> None:
    """Give each translated heading its new number, if nothing else has changed in its English."""
    catalog = languages.read(path)
    old_headings, has_changed = _headings_only_in(catalog, template), False
    for title, (new_entry, new_number) in _headings_only_in(template, catalog).items():
        if title not in old_headings:
            continue
        entry, old_number = old_headings[title]
        translation, count = re.subn(rf"(?<![\dA-Za-z_]){old_number}(?![\dA-Za-z_])", new_number, entry.string)
        if count == 1:  # else a translator must say which number is the heading's
            entry.id, entry.string = new_entry.id, translation
            has_changed = True
    if has_changed:
        _write(path, catalog, language)


def _headings_only_in(catalog: Catalog, other: Catalog) -> dict[str, tuple[Any, str]]:
    """Return the numbered headings that the other catalogue lacks, by their English less the number.

    Each comes as its entry and its number.
    """
    headings = {}
    for entry in catalog:
        english = _forms(entry.id)[0]
        found = HEADING_NUMBER.match(english)
        if found and not entry.context and english not in other:
            headings[HEADING_NUMBER.sub(r"\g<word>", english)] = entry, found["number"]
    return headings


def _write(path: Path, catalog: Catalog, language: str) -> None:
    written = io.BytesIO()
    pofile.write_po(written, catalog, width=120, no_location=True, omit_header=True)
    fields = (
        f"Language: {language}",
        f"Plural-Forms: {catalog.plural_forms}",
        "Content-Type: text/plain; charset=utf-8",
    )
    header = 'msgid ""\nmsgstr ""\n' + "".join(f'"{each}\\n"\n' for each in fields) + "\n"
    # Babel would flag any text with braces or a percent sign as a format, and editors would then refuse it.
    body = re.sub(rb"#, python(-brace)?-format\n|, python(-brace)?-format", b"", written.getvalue())
    files.write(path, header.encode() + body.rstrip() + b"\n")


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
