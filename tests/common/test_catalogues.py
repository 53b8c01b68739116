"""The code and the catalogues agree."""

import ast
import re
import string

import pytest

from olsgrade import PACKAGE
from olsgrade.common.messages import CATALOGUES, Message, as_lines, catalogue, entries_in, listing, message

TREES = [ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")]
GROUPS = {key.partition(".")[0] for key in catalogue()}
FROM_THE_SANDBOX = ("advice", "other")  # which sends only the second half of a key


def fields_of(key):
    entries = (catalogue().get(part, "") for part in (key, f"{key}.more", f"{key}.command"))
    texts = (text for entry in entries for text in ([entry] if isinstance(entry, str) else entry))
    return {name for text in texts for _, name, _, _ in string.Formatter().parse(text) if name}


def calls():
    """Each key that is given outright, with the names of the fields that come with it."""
    for node in (node for tree in TREES for node in ast.walk(tree) if isinstance(node, ast.Call)):
        function = ast.unparse(node.func)
        if function in ("Message", "message", "listing", "Flag.with_key") and isinstance(node.args[0], ast.Constant):
            given = {keyword.arg for keyword in node.keywords} | ({"subject"} if function == "Flag.with_key" else set())
            yield node.args[0].value, given


def test_every_catalogue_in_the_package_is_found():
    """One that is missed would show its keys in place of sentences, and raise nothing."""
    assert {path for path in PACKAGE.rglob("*.toml") if path.name != "sentences.toml"} == set(CATALOGUES)
    assert sum(len(entries_in([path])) for path in CATALOGUES) == len(catalogue())  # no key is in two of them


def test_each_message_has_an_entry_and_all_its_fields():
    found = list(calls())
    assert len(found) > 300
    assert [key for key, _ in found if key not in catalogue()] == []
    assert [key for key, given in found if None not in given and fields_of(key) - given] == []


def test_each_entry_is_used_and_each_key_has_one():
    texts = {node.value for tree in TREES for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    texts |= {key for path in PACKAGE.rglob("*.html") for key in re.findall(r'\b_\("(.*?)"', path.read_text("utf-8"))}
    keys = {text for text in texts if re.fullmatch(rf"points|({'|'.join(GROUPS)})\.[a-z0-9-]+", str(text))}
    keys -= {key for key in keys if key.endswith((".csv", ".html", ".ipynb", ".json", ".py", ".zip"))}
    keys |= {f"{group}.{text}" for group in FROM_THE_SANDBOX for text in texts} & catalogue().keys()
    retired = entries_in([PACKAGE / "results/storage/upgrade/retired.toml"]).keys()
    assert keys == {re.sub(r"\.(more|command)$", "", key) for key in catalogue().keys() - retired}


@pytest.mark.parametrize(("count", "words"), [(1, "1 point"), (-1.0, "-1 point"), (0.5, "0.5 points")])
def test_the_count_chooses_the_plural(count, words):
    assert str(message("points", count=count)) == words


def test_braces_in_a_field_stay_text():
    assert str(message("list.because", who="{reason}", reason="{0}")) == "{reason}: {0}"


def test_a_key_from_a_later_release_is_shown_as_it_is():
    assert str(Message("later.key")) == "later.key"


def test_a_long_listing_is_cut_short_and_says_how_many_there_are():
    heading, *lines = as_lines(*listing("grade.ignored", "abcd", most=2))
    assert (heading[-4:], lines[:2], len(lines)) == ("(4):", ["  a", "  b"], 3)
