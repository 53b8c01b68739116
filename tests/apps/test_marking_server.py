"""Whom the page's server answers, and what is left when it ends."""

import http.client
import json
from pathlib import Path
from urllib.parse import urlsplit

from helpers import columns, confined
from marking_helpers import ASKED, hand_in, serving, ticking

from olsgrade.results.storage import opening

pytestmark = confined


def ask(address, path, body=None, token=None, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.hostname, parts.port)
    start = f"/{token or parts.query.removeprefix('token=')}/a/out/"
    connection.request("POST" if body else "GET", start + path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_it_answers_only_its_own_page_and_publishes_even_when_killed(here):
    hand_in(s1="One.")
    change = json.dumps(ticking("s1", 1))
    with serving() as (server, address):
        assert "closed-form" in ask(address, "marking")[1]
        assert ask(address, "board", token="0")[0] == 403
        assert ask(address, "board", Host="other.invalid")[0] == 403
        assert ask(address, "change", change, Origin="http://other.invalid")[0] == 403
        assert ask(address, "change", change, Origin="http://127.0.0.1:1")[0] == 403
        assert ask(address, "change", "{")[0] == 400
        assert ask(address, "files/export/..%2Fcases.json")[0] == 404
        with opening.locked(Path("out")):
            assert ask(address, "board")[0] == 200
            assert ask(address, "change", change)[0] == 503
        assert columns("out", ASKED)["s1"] == ("",)
        hand_in(s2="Two.")
        assert "s2" in json.loads(ask(address, "board")[1])["board"]["students"].values()
        assert ask(address, "change", change)[0] == 200
        server.kill()
    assert columns("out", ASKED)["s1"] == ("1",)
    assert "earned" in Path("out/feedback/s1.html").read_text("utf-8")
