import gzip
import threading

import pytest

from skill_router.tools.find.finder import find_downloads
from skill_router.tools.find.results import SearchFailed
from tests.tools.find.site import FILE, Page, links, redirect, sitemap

DIGEST, OTHER_DIGEST = "ab" * 32, "cd" * 32


def found(site, query, **options):
    candidates = find_downloads(query, sites=[site.url], **options).candidates
    return [candidate.url.removeprefix(site.url) for candidate in candidates]


def test_the_latest_desktop_iso_with_its_checksum(site, service):
    images = [
        "24.04.2-desktop",
        "24.04.10-desktop",
        "24.04.10-live-server",
        "24.04.11-beta-desktop",
    ]
    names = [f"ubuntu-{image}-amd64.iso" for image in images]
    site.pages |= {f"/24.04/{name}": FILE for name in names} | {
        "/": links(*[f"/blog/{number}" for number in range(40)], "/22.04/", "/24.04/"),
        "/24.04/": links(*names, f"{names[0]}.torrent", "SHA256SUMS"),
        "/24.04/SHA256SUMS": Page(
            f"{OTHER_DIGEST} *{names[0]}\n{DIGEST} *{names[1]}\n", "application/octet-stream"
        ),
    }
    steps = []
    findings = find_downloads(
        "latest Ubuntu 24.04 desktop ISO",
        sites=[f"127.0.0.1:{site.server_port}"],
        file_types=[".ISO"],
        max_results=2,
        progress=lambda step: steps.append((step.kind, threading.current_thread())),
    )
    best, second = findings.candidates
    assert (best.title, best.checksum, best.size) == (names[1], f"sha256:{DIGEST}", 64)
    assert (best.safety, best.kind, best.add_command) == (0.65, "file", "")
    assert second.checksum == f"sha256:{OTHER_DIGEST}"
    assert f"{site.url}/24.04/" in [source.url for source in findings.sources]
    assert not [path for path in site.paths() if path.endswith(".iso") or "blog" in path]
    assert service.visits == []
    assert set(steps) == {
        (kind, threading.current_thread()) for kind in ("start", "fetch", "check")
    }


def test_a_site_without_file_types_offers_its_releases_as_files(site):
    files = ["/releases/ffmpeg-6.1.tar.xz", "/releases/ffmpeg-7.1.tar.xz"]
    site.pages |= dict.fromkeys(files, FILE) | {
        "/": links("/about.html", "/download.html", "https://github.com/FFmpeg/FFmpeg"),
        "/download.html": links(*files, f"{files[1]}.asc", "/ffmpeg-setup.exe", "/ffmpeg-old.zip"),
    }
    findings = find_downloads("ffmpeg release", sites=[site.url])
    assert [(c.title, c.source) for c in findings.candidates] == [
        ("ffmpeg-7.1.tar.xz", ""),
        ("ffmpeg-6.1.tar.xz", ""),
    ]
    assert [dropped.reason[:15] for dropped in findings.dropped] == [
        "an executable f",
        "it answered 404",
    ]


def test_a_download_page_is_read_before_posts_about_the_product(site):
    posts = [f"{site.url}/blog/tool-turns-{age}" for age in range(100)]
    site.pages |= {"/": links("/download.html"), "/sitemap.xml": sitemap(*posts)}
    site.pages |= {"/download.html": links("/tool.zip"), "/tool.zip": FILE}
    assert found(site, "tool") == ["/tool.zip"]


def test_sitemaps_named_in_robots_txt(site):
    site.pages |= {
        "/robots.txt": f"Sitemap: {site.url}/maps.xml\n",
        "/maps.xml": sitemap(f"{site.url}/map.xml.gz", f"{site.url}/maps.xml", entry="sitemap"),
        "/map.xml.gz": Page(
            gzip.compress(sitemap(f"{site.url}/tool").encode()), "application/gzip"
        ),
        "/tool": links("/tool.zip"),
        "/tool.zip": FILE,
    }
    assert found(site, "tool") == ["/tool.zip"]


@pytest.mark.parametrize(
    ("path", "feed"),
    [
        ("/news", '<rss><channel><item><enclosure url="/tool.zip"/></item></channel></rss>'),
        ("/news", '<feed xmlns="urn:atom"><entry><link href="/tool.zip"/></entry><entry><cut'),
        ("/rss.xml", "<rss><channel><item><link>/tool.zip</link></item></channel></rss>"),
    ],
)
def test_feeds(site, path, feed):
    declared = '<link rel="alternate" type="application/rss+xml" href="/news">'
    site.pages |= {"/": declared if path == "/news" else "", path: feed, "/tool.zip": FILE}
    assert found(site, "tool") == ["/tool.zip"]


def test_xml_entities_are_not_expanded(site):
    entity = '<!DOCTYPE u [<!ENTITY e "/tool.zip">]>'
    site.pages |= {"/": "", "/sitemap.xml": entity + sitemap("&e;"), "/tool.zip": FILE}
    assert found(site, "tool") == []


def test_a_skill_index(site):
    skills = [
        {"name": "forms", "description": "Fill in PDF forms", "files": ["SKILL.md"]},
        {"name": "pdf", "description": "Split", "files": ["SKILL.md", "split.py"]},
        {"name": "recipes", "description": "Cook", "files": ["SKILL.md"]},
    ]
    folder = "/.well-known/skills"
    site.pages |= {
        f"{folder}/{skill['name']}/SKILL.md": Page("", "text/markdown") for skill in skills
    }
    site.pages[f"{folder}/index.json"] = {"skills": skills}
    candidates = find_downloads("pdf forms", sites=[site.url]).candidates
    assert [(c.title, c.kind, c.source) for c in candidates] == [
        ("forms", "skill", f"{site.url}{folder}/forms/SKILL.md"),
        ("pdf", "skill", f"{site.url}{folder}/pdf/SKILL.md"),
    ]


@pytest.mark.parametrize(
    ("page", "checksum"),
    [
        (f'<a href="a.iso#sha256={DIGEST}">a</a><a href="b.iso">b</a>', DIGEST),
        (f'<table><tr><td><a href="a.iso">Get</a><td>{DIGEST}<tr><td><a href="b.iso">', DIGEST),
        (f'<table><tr><td><a href="a.iso">Get</a><tr><td><a href="b.iso">b</a>{DIGEST}', ""),
        (
            links("a.iso", "b.iso", text=f"<pre>{OTHER_DIGEST} b.iso\n{DIGEST}  ./a.iso</pre>"),
            DIGEST,
        ),
        (links("a.iso", "b.iso", text=f"<p>SHA256 (a.iso) = {DIGEST.upper()}"), DIGEST),
        (links("a.iso", "a.iso.sha256"), DIGEST),
        (links("a.iso", "SHA256SUMS"), ""),
    ],
)
def test_where_checksums_are_published(site, page, checksum):
    site.pages |= {"/": page, "/a.iso": FILE, "/a.iso.sha256": DIGEST}
    site.pages["/SHA256SUMS"] = f"{DIGEST} beta.iso"
    [candidate] = find_downloads("image", sites=[site.url], file_types=["iso"]).candidates
    assert candidate.checksum.removeprefix("sha256:") == checksum


def test_links_are_checked_before_they_are_offered(site, elsewhere):
    site.pages |= {
        "/good.iso": FILE,
        "/alias.iso": redirect("/good.iso"),
        "/fake.iso": "<p>Sign up",
        "/moved.iso": redirect("/sorry.html"),
        "/away.iso": redirect(f"{elsewhere.url}/a.iso"),
    }
    site.pages["/"] = links(*site.pages, f"{elsewhere.url}/b.iso", f"{elsewhere.url}/download")
    site.pages["/sorry.html"] = "<p>Gone"
    assert found(site, "iso", file_types=["iso"]) == ["/good.iso"]
    assert elsewhere.visits == []


def test_an_endless_site_is_read_within_the_budget(site):
    site.pages |= {f"/download{n}": links(f"/download{n + 1}") for n in range(50)}
    site.pages["/"] = links("/download0")
    findings = find_downloads("tool", sites=[site.url])
    assert sum(source.kind == "page" for source in findings.sources) == 10
    assert len(set(site.paths())) == len(site.paths()) <= 20
    assert findings.exhausted == ("find_max_fetches",)


def test_a_site_that_cannot_be_read_is_reported(site, elsewhere):
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /\n"
    with pytest.raises(SearchFailed, match=r"robots\.txt disallows"):
        find_downloads("tool", sites=[site.url])
    assert site.paths() == ["/robots.txt"]
    elsewhere.pages |= {"/": links("/tool.zip"), "/tool.zip": FILE}
    findings = find_downloads("tool", sites=f"{site.url},{elsewhere.url}")
    assert (len(findings.candidates), len(findings.errors)) == (1, 1)


def test_a_download_page_that_is_down_is_not_no_results(site):
    site.pages |= {"/": links("/download"), "/download": Page(status=503)}
    with pytest.raises(SearchFailed, match="/download cannot be read: it answered 503"):
        find_downloads("ubuntu", sites=[site.url], file_types=["iso"])
