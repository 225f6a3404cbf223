import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.base.errors import UsageError
from skill_router.remote.net.addresses import (
    Guard,
    Refused,
    absolute,
    parse_domains,
    parse_site,
    parse_url,
    public_addresses,
)

LOCAL_HOSTS = """
    localhost LOCALHOST. app.localhost printer.local db.internal db.internal. intranet nas.lan
    127.0.0.1 127.0.0.1. 127.1 2130706433 0x7f000001 0x7f.1 0177.0.0.1 0 0.0.0.0 127.000.000.001
    １２７.０.０.１ 127。0。0。1 %31%32%37.0.0.1 ⓛocalhost 10.1.2.3 172.16.0.1
    192.168.1.1 169.254.1.1
    100.64.0.1 100.127.255.254 192.0.0.8 198.18.0.1 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255
    [::1] [::] [0:0:0:0:0:0:0:1] [fe80::1] [fe80::1%25eth0] [fc00::1] [fec0::1] [ff02::1] [ff0e::1]
    [::ffff:127.0.0.1] [::ffff:7f00:1] [::ffff:100.64.0.1] [::127.0.0.1] [::ffff:0:10.0.0.1]
    [64:ff9b::10.0.0.1] [64:ff9b:1::1] [2002:7f00:1::] [2001:0:1:2::3]
    example.org@127.0.0.1 127.0.0.1\\@example.org 127.0.0.1#@example.org me:pw@example.org
    example.org:0 example.org:99999
"""


def test_no_spelling_of_a_local_address_passes():
    passed = []
    for host in LOCAL_HOSTS.split():
        try:
            passed.append(Guard().check(f"http://{host}/file"))
        except Refused:
            continue
    assert passed == []


@pytest.mark.parametrize(
    "address", ["ftp://example.org/a", "file:///etc/hosts", "javascript:go()", "example.org", ""]
)
def test_only_http_and_https(address):
    with pytest.raises(Refused):
        Guard().check(address)


@pytest.mark.parametrize(
    "host", ["example.org", "bücher.example", "93.184.216.34", "[2606:2800::1]", "7-zip.org:8443"]
)
def test_public_addresses_pass(host):
    assert Guard().check(f"https://{host}/a").path == "/a"


@given(st.text(), st.sampled_from(["", "http://", "https://a.example/", "http://xn--", "http://["]))
def test_any_text_is_refused_or_settles_on_one_spelling(text, start):
    if address := absolute("https://example.org/", start + text):
        assert str(parse_url(address)) == address


def test_one_spelling():
    spellings = ["HTTPS://Example.org:443", "https://example.org/#top", "https://example.org/a/../"]
    assert {absolute("", spelling) for spelling in spellings} == {"https://example.org/"}


def test_an_exemption_covers_one_host_and_port():
    guard = Guard(frozenset({("127.0.0.1", 8000)}), ("example.org",))
    assert guard.check("http://127.0.0.1:8000/a").port == 8000
    with pytest.raises(Refused):
        guard.check("http://127.0.0.1:8001/a")


def test_the_allow_list_covers_subdomains_and_not_lookalikes():
    guard = Guard(allowed_domains=parse_domains("*.Example.org, other.net"))
    assert guard.check("https://dl.example.org/").host == "dl.example.org"
    for host in ("badexample.org", "example.org.evil.net"):
        with pytest.raises(Refused, match="allowed domains"):
            guard.check(f"https://{host}/")


def test_one_private_answer_among_public_ones_refuses_the_name(names):
    names["example.org"] = ["2606:2800::1", "93.184.216.34"]
    assert public_addresses(parse_url("https://example.org"))[0] == "93.184.216.34"
    names["example.org"].append("10.0.0.1")
    with pytest.raises(Refused, match=r"10\.0\.0\.1"):
        public_addresses(parse_url("https://example.org"))


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("Ubuntu.com", "https://ubuntu.com/"),
        ("example.org:8443/pub", "https://example.org:8443/pub"),
        ("127.0.0.1:8000", "http://127.0.0.1:8000/"),
        ("http://example.org/pub/", "http://example.org/pub/"),
    ],
)
def test_sites(text, url):
    assert str(parse_site(text)) == url


@pytest.mark.parametrize("text", ["ftp://example.org", "me:secret@example.org", "a:b", "*", "/pub"])
def test_what_is_not_a_site(text):
    with pytest.raises(UsageError) as caught:
        parse_site(text)
    assert "secret" not in str(caught.value)
