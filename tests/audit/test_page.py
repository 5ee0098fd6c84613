"""A real browser against a real `audit serve`."""

import re
import socket
import subprocess
import sys
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from tests.conftest import Workspace

SCRIPT = "<script>document.title = 'run'</script><img src=x onerror=alert(1)> =1+1"
ARABIC = "IKEA الجسر فوق النهر مغلق اليوم " + "w" * 90


class Server:
    def __init__(self, work):
        self.work = work
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def start(self):
        """Without Java on the path, so that Spark could not start."""
        command = [sys.executable, "-m", "bitextlake", "audit", "serve", "--port", str(self.port)]
        self.process = subprocess.Popen(
            command, cwd=self.work.folder, stdout=subprocess.PIPE, text=True, env={"PATH": ""}
        )
        table = "".join(self.process.stdout.readline() for _ in range(4))
        self.links = re.findall(r"http://127.0.0.1:\S+", table)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("page"))
    rows = [(f"{SCRIPT} {at}", ARABIC, 0.987654) for at in range(10)]
    work.run("ingest --langs en-ar --corpus secretcorpus --score-col 3", work.write("web.tsv", rows))
    work.run("audit sample --shared 2")
    server = Server(work)
    server.start()
    yield server
    server.kill()


def fetch(url, body=None):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, body) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def test_a_link_gives_only_its_own_blind_items(server):
    first, second = (fetch(f"{link}batch")[1] for link in server.links)
    ours, theirs = (set(re.findall(r'"item": "(\w+)"', batch)) for batch in (first, second))
    assert (len(ours), len(theirs), len(ours & theirs)) == (6, 6, 2)
    assert not re.search("secretcorpus|987654|pair_id|stratum", first)
    wrong, answer = f"{server.links[0][:-2]}./", '{{"item": "{}", "label": "{}"}}'
    assert {fetch(url)[0] for url in (wrong, f"{wrong}batch", f"http://127.0.0.1:{server.port}/")} == {404}
    assert fetch(f"{wrong}answer", answer.format(min(ours), "RT").encode())[0] == 404
    for body in (answer.format(min(theirs - ours), "RT"), answer.format(min(ours), "XX"), "["):
        assert fetch(f"{server.links[0]}answer", body.encode())[0] == 400


def test_a_batch_by_keyboard_survives_a_killed_server(server, browser):
    page, events = browser.new_page(viewport={"width": 360, "height": 740}), []
    page.on("pageerror", lambda error: events.append(error))
    page.on("dialog", lambda dialog: events.append(dialog))
    page.goto(link := server.links[0])

    def press(keys, done):
        for key in keys.split():
            page.keyboard.press(key)
        expect(page.locator("#count")).to_have_text(f"{done} of 6 done", timeout=30_000)

    press("", 0)
    source, target = page.locator("#pair p").all()
    assert source.inner_text().startswith(SCRIPT)
    assert (page.title(), page.locator("#pair img").count()) == ("Sentence pairs", 0)
    assert target.evaluate("element => getComputedStyle(element).direction") == "rtl"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    press("h", 0)
    expect(page.get_by_text("My sister keeps bees.")).to_be_visible()
    press("3 4 3", 1)
    press("n 3 4 Backspace 3", 2)
    press("1", 3)
    press("u", 2)
    press("c o k Enter 2", 3)

    server.kill()
    with next(server.work.lake.glob("audits/*/*/first.answers.jsonl")).open("a") as journal:
        journal.write('\n{"item": "torn')
    press("3 1", 3)
    expect(page.locator("#status")).to_contain_text("Not saved yet")
    server.start()
    assert server.links[0] == link
    press("", 4)
    page.reload()
    press("", 4)
    press("3 2", 5)
    press("ArrowLeft 3 4 2", 5)
    expect(page.locator("#status")).to_contain_text("saved as LQ")
    press("p 3 4 1", 6)
    expect(page.locator("#done")).to_be_visible()
    assert not events

    server.kill()
    assert "6 of its 12 labels" in server.work.run("audit results")
    assert [row[1:] for row in sorted(server.work.rows("labels", "labelled_at", "label", "flags", "comment"))] == [
        *[("RT", [], ""), ("MA", ["NR"], ""), ("ML", [], "ok")],
        *[("MC", [], ""), ("LQ", [], ""), ("CB", ["PR"], "")],
    ]
    assert "was handed out" in server.work.refusal("audit sample --seed 1")
