import gzip

import pyarrow as pa
import pytest

from bitextlake.base.errors import UserError
from bitextlake.checks import sites
from bitextlake.checks.sites import ListReader, Sites
from bitextlake.corpus.files.finding import named_file

LINES = {
    "plain.org": ["plain.org"],
    "  Capitals.ORG.  # why": ["capitals.org"],
    "https://user@www.link.org:8080/": ["www.link.org"],
    "page.org/a,b.html?from=other.org": ["page.org"],
    "0.0.0.0 one.org": ["one.org"],
    "127.0.0.1\ttwo.org three.org": ["two.org", "three.org"],
    "192.0.2.1 four.org": ["four.org"],
    "192.0.2.7": ["192.0.2.7"],
    "127.0.0.1 localhost": [],
    "127.0.0.1 localhost.localdomain": [],
    "255.255.255.255 broadcasthost": [],
    "::1 ip6-localhost ip6-loopback": [],
    "0.0.0.0 0.0.0.0": [],
    "*.wild.org": ["wild.org"],
    ".xxx": ["xxx"],
    "info": [],
    "Bücher.example": ["xn--bcher-kva.example"],
    "пример.рф": ["xn--e1afmkfd.xn--p1ai"],
    '7,"sheet.org",adult,0.95': ["sheet.org"],
    "||ads.org^": ["ads.org"],
    "@@||allowed.org^": [],
    "styled.org##.banner": [],
    "# commented.org": [],
    "! commented.org": [],
    "": [],
}


def listed(work, content, name="domains"):
    return named_file(str(work.write(name, content)), None)


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: gzip.compress(text.replace("\n", "\r\n").encode("utf-8-sig")),
        lambda text: text.encode("utf-16"),
        lambda text: b"# Gr\xfc\xdfe\n" + text.encode(),
    ],
)
def test_lists_as_users_have_them(work, saved):
    hosts = [host for run in ListReader(listed(work, saved("\n".join(LINES)))).runs() for host in run]
    assert sorted(hosts) == sorted(host for own in LINES.values() for host in own)


def test_doubtful_lines_are_said_and_useless_lists_refused(work, capsys, monkeypatch):
    Sites.read([listed(work, "a.org\nsome words\nb.org/page\nc.org/\n127.0.0.1 localhost\n")])
    assert capsys.readouterr().err.splitlines() == [
        "domains has 1 line without a site, such as line 2: some words.",
        "domains has 1 line with a path, whose whole site is blocked, such as line 3: b.org/page.",
    ]
    with pytest.raises(UserError, match="names no site"):
        Sites.read([listed(work, "# Nothing\nwords\n", "words")])
    monkeypatch.setattr(sites, "MAX_SITES", 2)
    with pytest.raises(UserError, match="limit of 2 sites"):
        Sites.read([listed(work, "a.org\nb.org\nc.org\n", "long")])


def test_urls_are_found_in_any_publishers_columns(work):
    blocked, clean, none = (True, True), (True, False), (False, False)
    cases = [
        ({"1": "http://good.org/", "2": "HTTPS://de.Bad.org:443/a?b"}, blocked),
        ({"1": "bad.org/a page", "2": "good.org"}, blocked),
        ({"en.source-document": "http://good.org/a https://bad.org/b"}, blocked),
        ({"src_url": "https://xn--bcher-kva.example/"}, blocked),
        ({"anything": "http://bücher.example"}, blocked),
        ({"7": "https://shop.org/"}, blocked),
        ({"7": "http://192.0.2.7/a"}, blocked),
        ({"url": "http://a.xxx"}, blocked),
        ({"url": "https://other.shop.org/"}, clean),
        ({"url": "https://notbad.org/bad.org?bad.org"}, clean),
        ({"url": "https://bad.org@good.org/", "2": "http://bad.org.uk"}, clean),
        ({"file": "bad.org", "3": "0.95", "note": "See http://bad.org", "url": "_"}, none),
        ({}, none),
        (None, none),
    ]
    known = Sites.read([listed(work, "bad.org\nbücher.example\nwww.shop.org\n192.0.2.7\n*.xxx\n")])
    meta = pa.array([cases[0][0], *(cells for cells, _ in cases)], pa.map_(pa.string(), pa.string()))[1:]
    assert list(zip(*known.find(meta), strict=True)) == [expected for _, expected in cases]
    assert not any(flags.any() for flags in known.find(meta[-2:]))
