"""From leads to candidates: check each link, score it, and keep the best of each."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import partial

from skill_router.base.terminal import counted, one_line
from skill_router.find import checksums
from skill_router.find.filetypes import file_name, has_type
from skill_router.find.leads import Lead, version_of
from skill_router.find.results import Candidate, Dropped, Step
from skill_router.find.safety import Verdict, judge, served_name
from skill_router.find.scout import Scout
from skill_router.find.web import Web, in_parallel
from skill_router.net.addresses import (
    Refused,
    WebError,
    host_of,
    parse_domains,
    parse_url,
    public_addresses,
)
from skill_router.net.deadline import within
from skill_router.net.exchange import Response
from skill_router.net.git import FORGES


def vet(scout: Scout, scored: list[tuple[Lead, float]]) -> tuple[list[Candidate], list[Dropped]]:
    """Requests are spent only on the leads that stand to be shown."""
    dropped: list[Dropped] = []
    waiting: dict[tuple[str, str], tuple[Lead, float]] = {}
    hopeful = []
    for lead, relevance in scored:
        try:
            hopeful.append((relevance * verdict_on(scout, lead).score, lead, relevance))
        except Refused as error:
            dropped.append(Dropped(lead.url, str(error)))
    hopeful.sort(key=lambda entry: _order(entry[0], entry[1].kind, entry[1].url), reverse=True)
    for _, lead, relevance in hopeful:
        waiting.setdefault(_identity(lead), (lead, relevance))
    queue = list(waiting.values())
    kept: dict[tuple[str, str], Candidate] = {}
    while queue and (room := scout.wish.max_results - len(kept)) > 0:
        batch, queue = queue[:room], queue[room:]
        if visits := sum(not _is_listing(lead) for lead, _ in batch):
            scout.progress(Step("check", f"Checking {counted(visits, 'link')}"))
        for identity, outcome in in_parallel(partial(_examine, scout), batch):
            if isinstance(outcome, Dropped):
                dropped.append(outcome)
            else:
                kept.setdefault(identity, outcome)
    ranked = sorted(kept.values(), key=lambda c: _order(c.confidence, c.kind, c.url), reverse=True)
    return ranked, dropped


def verdict_on(scout: Scout, lead: Lead, head: Response | None = None) -> Verdict:
    """Raises Refused for a link that is dropped. Makes no request."""
    scout.web.guard.check(lead.url)
    verdict = judge(lead, parse_domains(scout.settings.find_trusted_domains), head)
    if verdict.fault:
        raise Refused(verdict.fault)
    return verdict


def _examine(
    scout: Scout, entry: tuple[Lead, float]
) -> tuple[tuple[str, str], Candidate | Dropped]:
    lead, relevance = entry
    types = scout.wish.file_types
    try:
        head, doubt = _probe(scout, lead)
        if types and lead.kind != "file":
            if not (head and has_type(served_name(head), types)):
                raise Refused(f"not a file of type {' or '.join(types)}")
            lead = lead.replace(kind="file")
        lead = lead.replace(checksum=lead.checksum or _published_checksum(scout.web, lead))
        verdict = verdict_on(scout, lead, head)
    except Refused as error:
        return _identity(lead), Dropped(lead.url, str(error))
    candidate = Candidate(
        title=one_line(_title(lead), 200),
        url=lead.url,
        kind=lead.kind,
        confidence=round(relevance * verdict.score, 3),
        safety=verdict.score,
        safety_reasons=(*verdict.reasons, *([f"not checked: {doubt}"] if doubt else [])),
        description=one_line(lead.about, 300),
        checksum=lead.checksum,
        size=head.size if head and lead.kind == "file" else None,
        found_on=lead.found_on,
        # `add` would take a folder here named owner/repo for the repository.
        source=f"github:{lead.source}" if os.path.exists(lead.source) else lead.source,
        skill=lead.skill,
    )
    return _identity(lead.replace(url=head.url) if head else lead), candidate


def _probe(scout: Scout, lead: Lead) -> tuple[Response | None, str]:
    """The answer to a HEAD, or why there is none. A link that cannot be checked is still shown."""
    if _is_listing(lead):
        return None, ""
    url = parse_url(lead.url)
    try:
        if not scout.web.guard.is_exempt(url):
            # Even with no request left to spend, a private address is not offered.
            within(scout.settings.find_timeout_s, lambda: public_addresses(url))
        if lead.source.endswith(".git"):  # a git server need not answer at that address
            return None, ""
        head = scout.web.fetch("head", lead.url)
    except Refused:
        raise
    except (WebError, TimeoutError) as error:
        return None, str(error) or "the name lookup timed out"
    if head.status in (404, 410):
        raise Refused(f"it answered {head.status}")
    if head.status in (405, 501):
        return None, "the server does not take HEAD requests"
    return (head, "") if head.status == 200 else (None, f"it answered {head.status}")


def _is_listing(lead: Lead) -> bool:
    """A repository at a known forge or a catalogue's entry, where a HEAD would add nothing."""
    is_known = host_of(parse_url(lead.url)) in (*FORGES, "raw.githubusercontent.com", "skills.sh")
    return is_known and lead.kind == "skill" and lead.source != lead.url


def _published_checksum(web: Web, lead: Lead) -> str:
    for address in lead.checksum_files:
        with suppress(WebError):
            response = web.fetch("checksums", address)
            text = response.text() if response.status == 200 else ""
            if digest := checksums.digests_by_name(text).get(file_name(lead.url)):
                return digest
            if checksums.is_sidecar(address, lead.url) and (digest := checksums.only_digest(text)):
                return digest
    return ""


def _title(lead: Lead) -> str:
    name = file_name(lead.url)
    is_vague = " " not in lead.title or lead.title.lower().startswith(("download", "click"))
    if is_vague and lead.kind != "page" and not lead.skill and name != "SKILL.md":
        return name if "." in name else lead.title or name or lead.url
    return lead.title or lead.url


def _identity(lead: Lead) -> tuple[str, str]:
    url = parse_url(lead.url)
    if lead.skill:
        return lead.source.lower(), lead.skill
    if lead.checksum:  # the same file, on a mirror or under another folder
        return file_name(lead.url), lead.checksum
    query = [pair for pair in url.params.multi_items() if not pair[0].startswith("utm_")]
    return f"{host_of(url).removeprefix('www.')}:{url.port}{url.path.rstrip('/')}", str(query)


def _order(confidence: float, kind: str, url: str) -> tuple[float, tuple[int, ...]]:
    """Among equals, the newest version."""
    return round(confidence, 3), version_of(url) if kind == "file" else ()
