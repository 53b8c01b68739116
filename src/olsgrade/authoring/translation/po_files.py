"""Brings one gettext PO file in step with its English, and finds what is wrong with its translations.

A *template* is a Babel catalogue of the English texts that the file should have. In an entry, `id` is the English and
`string` is the translation. Either is one text, or several *forms* for the singular and the plural. A *fuzzy* entry is
one whose English has changed since it was translated. docs/lessons.md has the rules, under "Translations".
"""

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

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")  # "3", "0.5" or "0,5"
THOUSANDS_SEPARATOR = re.compile(r"(?<=\d)[,\u202f](?=\d{3}\b)")  # the comma, or a narrow space, in "1,000"
LINK_OR_COMMENT = re.compile(r"\]\([^)]*\)|<!--.*?-->")  # the "](address)" of a Markdown link, or "<!-- this -->"
FORMAT_FLAG = re.compile(rb"#, python(-brace)?-format\n|, python(-brace)?-format")  # as a whole line, or after "fuzzy"
HEADING_NUMBER = re.compile(r"^(?P<word>[^\W\d]+ )?(?P<number>\d+)(?= ?[:.] )")  # "Exercise 3: ..." or "3. ..."
MAX_LISTED = 5  # faults in one file


def update(path: Path, template: Catalog, language: str) -> str:
    """Rewrite the file to hold just the template's texts, and return a sentence on how many are still to translate.

    An entry keeps its translation. If its English has changed a little, it keeps that too, but becomes fuzzy.
    """
    renumber(path, template, language)  # first, so that a heading with only a new number does not become fuzzy
    catalog = languages.read(path)
    catalog.locale = Locale.parse(language)
    catalog.update(template, update_creation_date=False, keep_user_comments=True)
    catalog.obsolete.clear()  # forget the translations of English that is gone
    _write(path, catalog, language)
    untranslated = sum(not _is_translated(entry) for entry in catalog if entry.id)  # the header has no id
    return f"{path}: {untranslated} of {len(catalog)} texts are still to translate."


def renumber(path: Path, template: Catalog, language: str) -> None:
    """Give each translated heading in the file its new number, if nothing else has changed in its English.

    When "Exercise 8: `sse`" becomes "Exercise 7: `sse`", "Oefening 8: `sse`" becomes "Oefening 7: `sse`".
    """
    catalog = languages.read(path)
    # A heading's title is its English without the number. A renumbered heading is in both dicts under one title.
    old_headings = _headings_only_in(catalog, template)
    new_headings = _headings_only_in(template, catalog)
    has_changed = False
    for title, (new_entry, new_number) in new_headings.items():
        if title not in old_headings:
            continue
        entry, old_number = old_headings[title]
        old_number_alone = rf"(?<![\dA-Za-z_]){old_number}(?![\dA-Za-z_])"  # "8", but not in "18" or "x8"
        translation, occurrences = re.subn(old_number_alone, new_number, entry.string)
        if occurrences == 1:  # else a translator must say which number is the heading's
            entry.id = new_entry.id
            entry.string = translation
            has_changed = True
    if has_changed:
        _write(path, catalog, language)


def _headings_only_in(catalog: Catalog, other: Catalog) -> dict[str, tuple[Any, str]]:
    """Return the numbered headings that `catalog` has and `other` lacks, each as its entry and its number.

    The key is the English without the number, so "Exercise 8: `sse`" gives `{"Exercise : `sse`": (entry, "8")}`.
    """
    headings = {}
    for entry in catalog:
        english = _forms(entry.id)[0]  # a heading has only one form
        numbered = HEADING_NUMBER.match(english)
        is_by_the_author = not entry.context  # olsgrade's own messages have their key as the context
        if numbered and is_by_the_author and english not in other:
            title = HEADING_NUMBER.sub(r"\g<word>", english)  # keeps the word, and drops the number
            headings[title] = entry, numbered["number"]
    return headings


def _write(path: Path, catalog: Catalog, language: str) -> None:
    """Save the catalogue as a PO file, under a short header of our own that has no dates."""
    header = (
        'msgid ""\n'
        'msgstr ""\n'
        f'"Language: {language}\\n"\n'
        f'"Plural-Forms: {catalog.plural_forms}\\n"\n'
        '"Content-Type: text/plain; charset=utf-8\\n"\n\n'
    )
    entries = io.BytesIO()
    pofile.write_po(entries, catalog, width=120, no_location=True, omit_header=True)
    # Babel flags any text with braces or a percent sign as a format, and editors would then refuse it.
    without_flags = FORMAT_FLAG.sub(b"", entries.getvalue())
    files.write(path, header.encode() + without_flags.rstrip() + b"\n")


def faults(path: Path, template: Catalog, language: str) -> list[str]:
    """Return sentences on the template's texts that the file lacks or translates wrongly. A sound file gives none.

    Only the first few faults are listed, and the last sentence says what to do.
    """
    catalog = languages.read(path)
    sentences = []
    for english in template:
        if not english.id:  # the header
            continue
        entry = catalog.get(english.id, english.context)
        singular = _forms(english.id)[0]
        opening = repr(singular[:60])
        # Babel finds an entry by its singular alone, so the ids still differ if the English plural has changed.
        if entry is None or entry.id != english.id or not _is_translated(entry):
            sentences.append(f"{path}: {opening} is not translated, or its English has changed since.")
        elif what_differs := _difference_in_forms(_forms(english.id), _forms(entry.string)):
            sentences.append(f"{path}: the translation of {opening} has other {what_differs}.")
    if len(sentences) > MAX_LISTED:
        sentences[MAX_LISTED:] = [f"{path} has {len(sentences) - MAX_LISTED} more such faults."]
    if sentences:
        sentences.append(
            f"Run `olsgrade translate {language}` and mend that file, "
            f"or take {language} out of translations/taught.txt."
        )
    return sentences


def difference(english: str, translation: str) -> str:
    """Name the first thing that the translation should have kept from the English and did not, or return "".

    The names are "code", "formulas", "fields", "links" and "numbers". Code is whatever stands in backticks. There must
    be as many pieces of it as in the English, and each must be the same. Only a piece that quotes one of olsgrade's own
    messages may be replaced, because it is translated along with that message.
    """
    english_code = Counter(segments.CODE.findall(english))
    translated_code = Counter(segments.CODE.findall(translation))
    has_as_much_code = english_code.total() == translated_code.total()
    lost_code = english_code - translated_code
    lost_only_quotes = all(map(_quotes_a_message, lost_code))
    if not (has_as_much_code and lost_only_quotes):
        return "code"
    in_english = _parts_to_keep(english)
    in_translation = _parts_to_keep(translation)
    return next((name for name in in_english if in_english[name] != in_translation[name]), "")


def _difference_in_forms(english: list[str], translated: list[str]) -> str:
    """Do what `difference` does, for a text that may have a singular and a plural form.

    The plural, which is the last form, must match the English in full. Another form may leave a field out, as "one
    point" does with `{count}`, but may not use a field that the English lacks.
    """
    english_fields = {field for form in english for field in _fields(form)}
    translated_fields = {field for form in translated for field in _fields(form)}
    if not translated_fields.issubset(english_fields):
        return "fields"
    return difference(english[-1], translated[-1])


def _fields(text: str) -> set[str]:
    """Return the `{fields}` of a text, outside its formulas. `{count:,}` counts as `{count}`."""
    without_formulas = segments.FORMULA.sub("", text)
    return set(segments.FIELD.findall(without_formulas.replace(":,}", "}")))


def _parts_to_keep(text: str) -> dict[str, object]:
    """Return the text's formulas, fields, links and numbers, in a form that is the same for a right translation.

    So the words in a formula are left out, and so are the separators between thousands.
    """
    without_code = segments.CODE.sub(" ", text)
    formulas = segments.FORMULA.findall(without_code)
    prose = segments.FORMULA.sub(" ", without_code)
    without_fields = segments.FIELD.sub(" ", prose)
    return {
        "formulas": Counter(segments.WORDS_IN_A_FORMULA.sub("", formula) for formula in formulas),
        "fields": _fields(text),
        "links": Counter(LINK_OR_COMMENT.findall(prose)),
        "numbers": Counter(NUMBER.findall(THOUSANDS_SEPARATOR.sub("", without_fields))),
    }


def _quotes_a_message(code: str) -> bool:
    """Tell whether some text in backticks is a phrase from one of olsgrade's messages, such as `# YOUR CODE HERE`."""
    is_phrase = " " in code  # a single word, such as `gram`, is always code
    # A number at either end is cut off too, since the message has a field there. "`# 3 more words`" gives "more words".
    words = code.strip("`#0123456789 ")
    # `catalogue()` has the English of olsgrade's own messages. One with a plural is no `str`, and is skipped.
    messages = (text for text in catalogue().values() if isinstance(text, str))
    has_letters = any(character.isalpha() for character in words)  # `1 / 2` leaves only "/", and is code
    return is_phrase and has_letters and any(words in text for text in messages)


def _is_translated(entry: Any) -> bool:
    """Tell whether every form of the entry is filled in, and the entry is not fuzzy."""
    return not entry.fuzzy and all(_forms(entry.string or ""))


def _forms(text: Any) -> list[str]:
    """Return an entry's `id` or `string` as a list of forms, also if it is a single text."""
    return [text] if isinstance(text, str) else list(text)
