import pytest

from skill_router.remote.net.addresses import Refused
from skill_router.remote.net.exchange import WebResponse
from skill_router.tools.find.hits import SearchHit
from skill_router.tools.find.links import add_source
from skill_router.tools.find.vetting import judge


def rating(url, *, trusted=(), mentions_checksum=False, title="", **head):
    hit = SearchHit(url, title, kind="file", mentions_checksum=mentions_checksum)
    return judge(hit, trusted, WebResponse(url, 200).replace(**head) if head else None)


@pytest.mark.parametrize(
    ("url", "facts", "score"),
    [
        ("https://example.org/a.iso", {}, 0.8),
        ("http://example.org/a.iso", {}, 0.5),
        ("http://releases.ubuntu.com/a.iso", {}, 0.7),
        ("https://ubuntu.com.example.org/a.iso", {}, 0.8),
        ("https://example.org/a.iso", {"mentions_checksum": True}, 0.95),
        ("https://ubuntu.com/a.iso", {"mentions_checksum": True}, 1.0),
        ("https://example.org/a.iso", {"content_type": "text/html"}, 0.5),
        ("https://example.org/a.zip", {"content_type": "application/pdf"}, 0.5),
        ("https://example.org/a.iso", {"content_type": "application/x-iso9660-image"}, 0.8),
        ("https://example.org/a.tar.gz", {"content_type": "binary/octet-stream"}, 0.8),
        ("https://example.org/a.exe", {"trusted": ("example.org",)}, 1.0),
        ("https://example.org/ssh-keygen-firecracker.zip", {}, 0.8),
    ],
)
def test_scores(url, facts, score):
    assert rating(url, **facts).score == score


@pytest.mark.parametrize(
    ("url", "facts", "fault"),
    [
        ("http://example.org/a.iso", {"content_type": "text/html"}, "safety 0.2"),
        ("https://bit.ly/a.iso", {}, "shortener"),
        ("https://example.org/a.iso", {"via": ("https://t.co/x",)}, "shortener"),
        ("https://ffmpeg.en.softonic.com/a.zip", {}, "aggregator"),
        ("https://github.com/a/photo_keygen.zip", {}, "piracy"),
        ("https://example.org/a.zip", {"title": "Editor (Cracked)"}, "piracy"),
        ("https://example.org/Setup.EXE?x=1", {}, "executable"),
        ("https://example.org/a.zip%2Eexe%20", {}, "executable"),
        ("https://example.org/a.zip", {"filename": "a.scr"}, "executable"),
        ("https://example.org/a", {"content_type": "application/x-msdownload"}, "executable"),
    ],
)
def test_always_dropped(url, facts, fault):
    with pytest.raises(Refused, match=fault):
        rating(url, **facts)


def test_a_trusted_host_lends_no_trust_to_where_it_redirects():
    start = "https://github.com/a/b/setup.exe"
    head = WebResponse("https://example.org/setup.exe", 200, via=(start,))
    with pytest.raises(Refused, match="executable"):
        judge(SearchHit(start, ""), (), head)


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://github.com/acme/kit/", "acme/kit"),
        ("https://github.com/a/b/blob/main/pdf/SKILL.md", "https://github.com/a/b/tree/main/pdf"),
        (
            "https://raw.githubusercontent.com/a/b/refs/heads/main/pdf/SKILL.md",
            "https://github.com/a/b/tree/main/pdf",
        ),
        ("https://gitlab.com/a/b", "https://gitlab.com/a/b.git"),
        ("https://example.org/pdf.tar.gz", "https://example.org/pdf.tar.gz"),
        ("https://github.com/a/b/issues/1", ""),
        ("https://github.com/topics/skills", ""),
        ("https://example.org/a/b", ""),
    ],
)
def test_what_add_is_given(url, source):
    assert add_source(url) == source
