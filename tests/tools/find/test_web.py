import gzip
import shutil
import ssl
import subprocess
import time

import pytest

from skill_router.core.settings import Settings
from skill_router.remote.net import addresses, exchange
from skill_router.remote.net.addresses import Guard, Refused, WebError
from skill_router.tools.find.web import OverBudget, Web, in_parallel
from tests.tools.find.site import FILE, Page, Site, redirect


def web_for(site, **settings):
    guard = Guard(frozenset({("127.0.0.1", site.server_port)}))
    return Web(Settings(**{"find_domain_delay_s": 0, "find_timeout_s": 60} | settings), guard)


@pytest.fixture
def rebinding_name(monkeypatch, names):
    """files.example.org passes the guard, as loopback, and resolves only that once."""

    def approve(_address):
        names.pop("files.example.org", None)
        return True

    names["files.example.org"] = ["127.0.0.1"]
    monkeypatch.setattr(addresses, "is_public", approve)


def get_pinned(url):
    outgoing = exchange.Outgoing("GET", addresses.parse_url(url), {}, False, False)
    return exchange.exchange(outgoing, 60, 1000, lambda wanted: wanted)


def test_it_connects_to_the_address_that_was_checked(site, rebinding_name):
    site.pages["/"] = "pinned"
    host = f"files.example.org:{site.server_port}"
    assert get_pinned(f"http://{host}/").body == b"pinned"
    assert site.visits[0].headers["host"] == host


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
@pytest.mark.parametrize("certified", ["files.example.org", "other.example.org"])
def test_the_certificate_is_checked_against_the_name(monkeypatch, rebinding_name, certified):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=t"
    name = f"subjectAltName=DNS:{certified}"
    subprocess.run([*command.split(), "-addext", name], check=True, capture_output=True)
    monkeypatch.setattr(exchange, "_tls", lambda: ssl.create_default_context(cafile="cert.pem"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    site = Site()
    site.socket = context.wrap_socket(site.socket, server_side=True)
    with site:
        url = f"https://files.example.org:{site.server_port}/"
        if certified == "files.example.org":
            assert get_pinned(url).status == 404
        else:
            with pytest.raises(WebError, match="CERTIFICATE_VERIFY_FAILED"):
                get_pinned(url)


@pytest.mark.parametrize("kind", ["page", "head"])
def test_a_redirect_off_a_named_site_is_guarded(site, elsewhere, names, kind):
    names["sly.example.org"] = ["127.0.0.1"]
    site.pages["/direct"] = redirect(f"{elsewhere.url}/")
    site.pages["/by-name"] = redirect(f"http://sly.example.org:{elsewhere.server_port}/")
    site.pages["/scheme"] = redirect("file:///nothing")
    for path in site.pages:
        with pytest.raises(Refused):
            web_for(site).fetch(kind, site.url + path)
    assert elsewhere.visits == []


def test_robots_rules_apply_to_gets_heads_and_redirects(site):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: skill-router\nDisallow: /*.iso$\n"
    site.pages |= {"/robots.txt": rules, "/open": "yes", "/go": redirect("/a.iso")}
    web = web_for(site)
    assert web.fetch("page", f"{site.url}/open").status == 200
    for kind, path in [("page", "/a.iso"), ("head", "/a.iso"), ("page", "/go")]:
        with pytest.raises(WebError, match="disallows"):
            web.fetch(kind, site.url + path)
    assert [visit.path for visit in site.visits] == ["/robots.txt", "/open", "/go"]


@pytest.mark.parametrize("robots", [Page(status=503), "User-agent: *\nCrawl-delay: 3600\n"])
def test_a_site_that_fails_or_asks_for_limits_is_left_alone(site, robots):
    site.pages["/robots.txt"] = robots
    with pytest.raises(WebError, match=r"robots\.txt"):
        web_for(site).fetch("page", site.url)
    assert site.paths() == ["/robots.txt"]


def test_our_own_user_agent_and_no_credentials(home, site):
    (home.path / ".netrc").write_text("default login me password secret\n")
    site.pages["/robots.txt"] = Page(headers={"Set-Cookie": "id=1"})
    web_for(site).fetch("page", site.url)
    headers = site.visits[-1].headers
    assert headers["user-agent"].startswith("skill-router/")
    assert not {"authorization", "cookie"} & headers.keys()


def test_nothing_is_fetched_twice(site):
    site.pages |= {"/a": "page", "/b": redirect("/a"), "/loop": redirect("/loop")}
    web = web_for(site)
    in_parallel(lambda path: web.fetch("page", site.url + path), ["/a", "/a#x", "/b", "/./a"] * 3)
    web.fetch("head", f"{site.url}/a")
    with pytest.raises(WebError, match="redirects more than"):
        web.fetch("page", f"{site.url}/loop")
    assert sorted(visit.path for visit in site.visits) == ["/a", "/b", "/loop", "/robots.txt"]


@pytest.mark.parametrize(
    ("kind", "method", "requests"), [("page", "GET", 11), ("feed", "GET", 20), ("head", "HEAD", 15)]
)
def test_the_default_budgets_hold_under_concurrency(site, kind, method, requests):
    web = web_for(site)

    def fetch(number):
        try:
            return web.fetch(kind, f"{site.url}/{number}")
        except OverBudget:
            return None

    in_parallel(fetch, range(30))
    assert len(site.paths(method)) == requests  # GETs include robots.txt
    assert len(web.budget.exhausted) == 1


def test_three_requests_at_once(site):
    site.pages |= {f"/{n}": lambda _visit: time.sleep(0.05) or "slow" for n in range(9)}
    web = web_for(site)
    in_parallel(lambda path: web.fetch("page", site.url + path), site.pages)
    assert site.busiest <= 3


@pytest.mark.parametrize(("delay", "robots"), [(0.1, ""), (0, "User-agent: *\nCrawl-delay: 0.1")])
def test_requests_to_one_host_are_spaced(site, delay, robots):
    site.pages["/robots.txt"] = robots
    web = web_for(site, find_domain_delay_s=delay)
    start = time.monotonic()
    in_parallel(lambda number: web.fetch("page", f"{site.url}/{number}"), range(3))
    assert site.visits[-1].time - start >= 0.29


def test_bytes_are_counted_after_decompression(site):
    bomb = Page(gzip.compress(b"a" * 30_000_000), headers={"Content-Encoding": "gzip"})
    site.pages |= {"/1": bomb, "/2": bomb}
    web = web_for(site, find_max_run_bytes=3_000_000)
    responses = [web.fetch("page", site.url + path) for path in site.pages]
    assert [(len(r.body), r.is_cut) for r in responses] == [(2_000_000, True), (1_000_000, True)]
    with pytest.raises(OverBudget):
        web.fetch("page", f"{site.url}/3")


def test_a_file_is_described_and_not_downloaded(site):
    site.pages["/a.iso"] = FILE
    response = web_for(site).fetch("page", f"{site.url}/a.iso")
    assert (response.size, response.body) == (64, b"")


def test_the_timeout_covers_a_trickle(site):
    site.pages["/robots.txt"] = Page("#" * 100_000, trickle_s=0.05)
    with pytest.raises(WebError, match="no answer within"):
        web_for(site, find_timeout_s=0.3).fetch("page", site.url)


def test_a_proxy_is_given_the_checked_address(monkeypatch, site, elsewhere, rebinding_name):
    monkeypatch.setenv("HTTP_PROXY", elsewhere.url)
    elsewhere.pages["/a"] = "proxied"
    assert get_pinned(f"http://files.example.org:{site.server_port}/a").body == b"proxied"
    assert site.visits == []
