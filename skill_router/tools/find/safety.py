"""How far a link can be trusted. It says nothing about what the download holds."""

from __future__ import annotations

import re
from urllib.parse import unquote

from skill_router.base.record import Record
from skill_router.remote.net.addresses import host_of, is_under, parse_url
from skill_router.remote.net.exchange import WebResponse
from skill_router.tools.find.hits import SearchHit
from skill_router.tools.find.links import EXECUTABLES, contradicts, file_name, has_type

START, FLOOR = 0.7, 0.3
TRUSTED_DOMAINS = (
    *("github.com", "githubusercontent.com", "gitlab.com", "codeberg.org", "skills.sh"),
    *("ubuntu.com", "debian.org", "fedoraproject.org", "archlinux.org", "kernel.org", "gnu.org"),
    *("python.org", "nodejs.org", "rust-lang.org", "go.dev", "apache.org", "mozilla.org"),
    *("ffmpeg.org", "videolan.org", "microsoft.com", "apple.com", "anthropic.com"),
)
_SHORTENERS = (
    *("bit.ly", "bitly.com", "tinyurl.com", "t.co", "goo.gl", "ow.ly", "is.gd", "v.gd", "buff.ly"),
    *("adf.ly", "cutt.ly", "rebrand.ly", "shorturl.at", "tiny.cc", "rb.gy", "t.ly", "lnkd.in"),
    *("shorte.st", "ouo.io", "linkvertise.com", "git.io", "bit.do", "s.id"),
)
_AGGREGATORS = (
    *("softonic.com", "download.com", "download.cnet.com", "softpedia.com", "filehippo.com"),
    *("uptodown.com", "filehorse.com", "soft32.com", "brothersoft.com", "malavida.com"),
    *("softlay.com", "filepuma.com", "tucows.com", "majorgeeks.com", "getintopc.com"),
    *("filecr.com", "apkpure.com", "mediafire.com", "4shared.com", "rapidgator.net"),
)
_PIRACY = re.compile(
    r"\b(crack(s|ed|z)?|(?<!ssh )keygens?|warez|nulled|pirated|(the)?pirate ?bay|1337x|kmspico"
    r"|serial ?keys?|pre ?activated|license key generator)\b"
)
_EXECUTABLE_TYPES = ("x-msdownload", "x-msdos-program", "x-dosexec", "portable-executable", "x-msi")


class SafetyRating(Record):
    score: float
    reasons: tuple[str, ...]
    fault: str = ""  # why the link is dropped


def judge(
    hit: SearchHit, trusted: tuple[str, ...], head: WebResponse | None = None
) -> SafetyRating:
    """With `head`, every address on the way to the file is judged, and the weakest counts."""
    chain = [hit.url, *((*head.via, head.url) if head else ())]
    hosts = [host_of(parse_url(address)) for address in chain]
    is_trusted = all(is_under(host, (*TRUSTED_DOMAINS, *trusted)) for host in hosts)
    is_https = all(address.startswith("https:") for address in chain)
    changes = _score_changes(hit, head, is_https=is_https, is_trusted=is_trusted)
    score = round(min(1.0, START + sum(changes.values())), 2)
    reasons = tuple(f"{reason} ({change:+g})" for reason, change in changes.items())
    fault = next(filter(None, map(fault_of_host, hosts)), "") or _piracy(hit, chain)
    if not fault and not is_trusted and _is_executable(chain, head):
        fault = "an executable from a host that is not trusted (see --trust)"
    if not fault and score < FLOOR:
        fault = f"safety {score:g} is under {FLOOR}: {', '.join(reasons)}"
    return SafetyRating(score, reasons, fault)


def _score_changes(
    hit: SearchHit, head: WebResponse | None, *, is_https: bool, is_trusted: bool
) -> dict[str, float]:
    changes = {"HTTPS": 0.1} if is_https else {"plain HTTP": -0.2}
    if is_trusted:
        changes["trusted domain"] = 0.2
    if hit.checksum or hit.mentions_checksum:
        changes["checksum mentioned"] = 0.15
    if head and hit.kind != "page" and contradicts(served_name(head), head.content_type):
        changes[f"content type {head.content_type} does not match"] = -0.3
    return changes


def fault_of_host(host: str) -> str:
    if is_under(host, _SHORTENERS):
        return f"{host} is a URL shortener"
    return f"{host} is a download aggregator" if is_under(host, _AGGREGATORS) else ""


def served_name(head: WebResponse) -> str:
    """The name that the server gives, else the last one in the chain that has an extension."""
    names = [head.filename, *map(file_name, reversed((*head.via, head.url)))]
    is_page = has_type(names[1], ("html", "htm", "php"))  # as when a dead link leads to a notice
    return next((name for name in (names[:1] + names[2:] if is_page else names) if "." in name), "")


def _piracy(hit: SearchHit, chain: list[str]) -> str:
    text = unquote(" ".join([hit.title, hit.about, *chain])).lower()
    signal = _PIRACY.search(re.sub(r"[\W_]+", " ", text))
    return f"'{signal[0]}' is a sign of piracy" if signal else ""


def _is_executable(chain: list[str], head: WebResponse | None) -> bool:
    names = [*map(file_name, chain), head.filename if head else ""]
    is_served_as_one = head is not None and head.content_type.endswith(_EXECUTABLE_TYPES)
    return is_served_as_one or any(has_type(name, EXECUTABLES) for name in names)
