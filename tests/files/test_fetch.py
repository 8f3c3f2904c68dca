"""`evapp fetch`, against a server on this machine."""

import hashlib
import io
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest


def story(number, split, topics, text, listed="YES"):
    topics = "".join(f"<D>{topic}</D>" for topic in topics.split())
    return (
        f'<REUTERS TOPICS="{listed}" LEWISSPLIT="{split}" NEWID="{number}">\n'
        f"<TOPICS>{topics}</TOPICS>\n<PLACES><D>peru</D></PLACES>\n{text}\n</REUTERS>\n"
    )


FULL = "<TEXT>&#2;<TITLE>A &lt;B></TITLE><DATELINE>LIMA</DATELINE><BODY>Up.\n&#3;</BODY></TEXT>"
NEWSGROUPS = {
    "20news-bydate-train/sci.space/1": "Orbit à la carte",
    "20news-bydate-test/rec.autos/2": "Brakes",
}
REUTERS = {
    "README.txt": "Read me",
    "reut2-000.sgm": story(1, "TRAIN", "tin rare", FULL)
    + story(2, "TEST", "tin", '<TEXT TYPE="UNPROC">&#2;Tin fell&#3;</TEXT>')
    + story(3, "TRAIN", "rare", FULL)
    + story(4, "NOT-USED", "tin", FULL)
    + story(5, "TRAIN", "tin", FULL, listed="NO"),
}


@pytest.fixture
def serve(write, tmp_path, monkeypatch):
    """Puts an archive on the server, and returns its address and checksum."""

    def serve(files):
        stream = io.BytesIO()
        with tarfile.open(fileobj=stream, mode="w:gz") as archive:
            for name, text in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode("latin-1")))
        write("served/a.tar.gz", stream.getvalue())
        url = f"http://127.0.0.1:{server.server_port}/a.tar.gz"
        return url, hashlib.sha256(stream.getvalue()).hexdigest()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield serve
        server.shutdown()


def test_newsgroups(run, serve, read, db):
    url, checksum = serve(NEWSGROUPS)
    train, test = run("fetch", "20newsgroups", "--url", url, "--sha256", checksum, "--json")
    record = read(train["path"]).record
    assert (record.text, record.labels) == ("Orbit à la carte", ("sci.space",))
    assert read(test["path"]).labels == [("rec.autos",)]
    assert not db.exists()


def test_reuters_is_the_modapte_split(project, serve, read):
    url, checksum = serve(REUTERS)
    train, test = (read(each.path) for each in project.fetch("reuters", url=url, sha256=checksum))
    assert (train.pairs, train.labels) == ([("1", "A <B>\nUp.")], [("tin",)])
    assert test.pairs == [("2", "Tin fell")]


def test_a_download_that_fails_leaves_nothing(run, serve):
    url, checksum = serve(NEWSGROUPS)
    assert checksum in run("fetch", "20newsgroups", "--url", url, status=1).stderr
    assert "Can't download" in run("fetch", "reuters", "--url", f"{url}.gone", status=1).stderr
    wrong = run("fetch", "reuters", "--url", url, "--sha256", checksum, status=1)
    assert "doesn't hold reuters" in wrong.stderr
    assert "20newsgroups, reuters" in run("fetch", "imdb", "--url", url, status=2).stderr
    assert not Path("corpora").exists()
