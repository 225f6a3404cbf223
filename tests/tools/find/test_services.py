import pytest

from skill_router.tools.find.finder import find_downloads
from skill_router.tools.find.results import SearchFailed
from tests.tools.find.site import FILE, Page, links, redirect

PATHS = {
    "skills.sh": "/api/search",
    "github": "/search/code",
    "searxng": "/search",
    "brave": "/res/v1/web/search",
}


@pytest.fixture
def answer(service, monkeypatch):
    def use(name, page):
        monkeypatch.setenv("SKILL_ROUTER_SEARCH", name)
        service.pages[PATHS[name]] = page

    return use


def commands(query):
    return [candidate.add_command for candidate in find_downloads(query).candidates]


def skill(name, source="acme/kit", installs=10):
    return {"id": f"{source}/{name}", "name": name, "source": source, "installs": installs}


def test_skills_sh(service, answer):
    skills = [skill("docs"), skill("pdf-forms", "tiny/kit", 2), skill("pdf-forms", installs=9000)]
    answer("skills.sh", {"skills": [*skills, skills[2], None, {"name": 7}]})
    assert commands("pdf forms") == [
        "skill-router add acme/kit --skill pdf-forms",
        "skill-router add tiny/kit --skill pdf-forms",
        "skill-router add acme/kit --skill docs",
    ]
    assert [visit.query["q"] for visit in service.visits] == ["pdf forms"]


@pytest.mark.parametrize(
    ("query", "first", "second"),
    [
        ("pdf forms", skill("pdf-forms", "big/kit", 90_000), skill("pdf-forms", "tiny/kit", 3)),
        (
            "react app performance",
            skill("react-performance", "big/kit", 90_000),
            skill("react-app-performance", "tiny/kit", 3),
        ),
        ("helm charts", skill("helm-charts", "tiny/kit", 3), skill("charts", "big/kit", 90_000)),
        ("pdf", skill("pdf", "anthropics/kit", 500), skill("pdf", "someone/kit", 600)),
        ("acme billing", skill("acme-billing", "acme/kit"), skill("acme-billing", "other/kit")),
    ],
)
def test_use_and_publisher_count_but_do_not_replace_the_fit(answer, query, first, second):
    answer("skills.sh", {"skills": [second, first]})
    assert [c.source for c in find_downloads(query).candidates] == [
        first["source"],
        second["source"],
    ]


def test_a_publishers_other_skills_count(answer):
    skills = [skill("pdf", "lone/kit"), skill("pdf", "busy/kit"), skill("xls", "busy/more", 50_000)]
    answer("skills.sh", {"skills": skills})
    assert [c.source for c in find_downloads("pdf").candidates[:2]] == ["busy/kit", "lone/kit"]


def test_a_catalogues_source_may_be_a_bare_domain(answer):
    answer("skills.sh", {"skills": [skill("pdf", "docs.example.org")]})
    assert commands("pdf") == ["skill-router add https://docs.example.org --skill pdf"]


def test_a_result_cannot_name_a_path_an_option_or_a_command(answer):
    sources = ["/etc", "../up", "--upload-pack=x/y", "ext::sh -c x", "file:///tmp/x", ""]
    skills = [skill("pdf", source) for source in sources] + [skill("--yes"), skill("pdf; $(id)")]
    answer("skills.sh", {"skills": skills})
    assert set(commands("pdf")) == {"", "skill-router add acme/kit --skill 'pdf; $(id)'"}


def test_a_local_folder_does_not_stand_in_for_a_repository(home, answer):
    (home.project / "acme" / "kit").mkdir(parents=True)
    answer("skills.sh", {"skills": [skill("pdf")]})
    assert commands("pdf") == ["skill-router add github:acme/kit --skill pdf"]


def test_a_sentence_that_finds_nothing_is_asked_again_in_fewer_words(service, answer):
    answer("skills.sh", lambda visit: {"skills": [skill("helm")] * (visit.query["q"] == "helm")})
    assert commands("I need help with Helm charts") == ["skill-router add acme/kit --skill helm"]
    assert [visit.query["q"] for visit in service.visits[1:]] == ["helm charts", "charts", "helm"]


def test_github(service, answer, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "made-up")
    items = [
        {
            "path": path,
            "html_url": f"https://github.com/acme/kit/blob/abc/{path}",
            "repository": {"full_name": "acme/kit"},
        }
        for path in ("skills/pdf/SKILL.md", ".claude/skills/pdf/SKILL.md", "SKILL.md.bak")
    ]
    answer("github", {"total_count": 3, "incomplete_results": False, "items": items})
    assert commands("pdf " * 200) == ["skill-router add acme/kit --skill pdf"]
    [visit] = service.visits
    assert visit.headers["authorization"] == "Bearer made-up"
    assert visit.query["q"].endswith(" filename:SKILL.md")
    assert len(visit.query["q"]) <= 256


def test_searxng_results_are_followed_only_where_that_is_safe(service, answer, elsewhere):
    service.pages |= {"/blog": links("/pdf.zip", "https://github.com/me/blog"), "/pdf.zip": FILE}
    urls = [None, "https://github.com/acme/pdf", f"{service.url}/blog", f"{elsewhere.url}/"]
    urls += [f"{elsewhere.url}/pdf.zip", "https://bit.ly/pdf.zip"]
    answer("searxng", {"results": [{"url": url, "title": "PDF", "content": ""} for url in urls]})
    assert commands("pdf") == [
        "skill-router add acme/pdf",
        f"skill-router add {service.url}/pdf.zip",
    ]
    assert service.visits[0].query["format"] == "json"
    assert elsewhere.visits == []


def test_brave(service, answer, monkeypatch, names):
    monkeypatch.setenv("BRAVE_API_KEY", "made-up")
    names["sly.example.org"] = ["127.0.0.1"]
    results = [
        {"url": url, "title": "Ubuntu <b>ISO</b>", "description": "With its SHA256 &amp; more"}
        for url in (
            f"{service.url}/u.iso",
            "https://example.org/u.iso",
            "http://sly.example.org/u.iso",
        )
    ]
    service.pages["/u.iso"] = FILE
    answer("brave", {"web": {"results": results}})
    findings = find_downloads("ubuntu", file_types=["iso"])
    unchecked, checked = findings.candidates
    assert (checked.title, checked.description) == ("Ubuntu ISO", "With its SHA256 & more")
    assert "not checked" in unchecked.safety_reasons[-1]
    assert "resolves to 127.0.0.1" in findings.dropped[0].reason
    keys = [visit.headers.get("x-subscription-token") for visit in service.visits]
    assert keys == ["made-up", None, None]


def test_a_key_does_not_follow_a_redirect(service, answer, monkeypatch, elsewhere):
    monkeypatch.setenv("SKILL_ROUTER_SEARCH_KEY", "made-up")
    service.pages["/moved"] = redirect(f"{elsewhere.url}/search/code")
    answer("github", redirect("/moved"))
    with pytest.raises(SearchFailed, match="redirects"):
        find_downloads("pdf")
    assert ["authorization" in visit.headers for visit in service.visits] == [True, False]
    assert elsewhere.visits == []


def test_a_login_in_the_search_url_is_sent_and_never_shown(service, answer, monkeypatch):
    monkeypatch.setenv("SKILL_ROUTER_SEARCH_URL", service.url.replace("//", "//me:pw@") + "/search")
    answer("searxng", {"results": []})
    assert "pw@" not in repr(find_downloads("pdf"))
    assert service.visits[0].headers["authorization"] == "Basic bWU6cHc="


def test_a_bracket_in_the_search_password_is_sent_as_typed(service, answer, monkeypatch):
    monkeypatch.setenv("SKILL_ROUTER_SEARCH_URL", service.url.replace("//", "//me:p[w@"))
    answer("searxng", {"results": []})
    find_downloads("pdf")
    assert service.visits[0].headers["authorization"] == "Basic bWU6cFt3"


@pytest.mark.parametrize("name", PATHS)
@pytest.mark.parametrize("page", [Page(status=500), Page(status=403), "<html>", {"error": "no"}])
def test_a_failing_service_is_not_an_empty_one(answer, name, page):
    answer(name, page)
    with pytest.raises(SearchFailed, match=f"the {name} search failed"):
        find_downloads("pdf")


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("searxng", {"results": [], "unresponsive_engines": [["bing", "timeout"]]}),
        ("github", {"items": [], "incomplete_results": True}),
    ],
)
def test_an_empty_answer_that_admits_failure(answer, name, page):
    answer(name, page)
    with pytest.raises(SearchFailed):
        find_downloads("pdf")


def test_brave_leaves_out_web_when_it_has_nothing(answer):
    answer("brave", {"type": "search"})
    assert commands("pdf") == []


@pytest.mark.parametrize(
    ("name", "remedy"),
    [("github", "GITHUB_TOKEN"), ("brave", "BRAVE_API_KEY"), ("searxng", "SEARCH_URL")],
)
def test_a_missing_key_or_address_is_reported_without_a_request(monkeypatch, name, remedy):
    monkeypatch.delenv("SKILL_ROUTER_SEARCH_URL")
    monkeypatch.setenv("SKILL_ROUTER_SEARCH", name)
    with pytest.raises(SearchFailed, match=remedy) as caught:
        find_downloads("pdf")
    assert caught.value.findings.sources == ()


def test_a_skill_service_cannot_find_files():
    with pytest.raises(SearchFailed, match="lists only skills"):
        find_downloads("ubuntu", file_types=["iso"])


def test_a_result_that_is_down_is_not_no_results(answer, service):
    urls = ["https://gone.invalid/ubuntu/", f"{service.url}/busy", f"{service.url}/missing"]
    service.pages["/busy"] = Page(status=503)
    answer("searxng", {"results": [{"url": url, "title": "Ubuntu"} for url in urls]})
    with pytest.raises(SearchFailed) as failure:
        find_downloads("ubuntu", file_types=["iso"])
    assert [url in str(failure.value) for url in urls] == [True, True, False]


def test_with_no_skill_the_matching_pages_are_listed(answer):
    titles = {
        "https://tools.invalid/forms": "A skill for PDF forms",
        "https://tools.invalid/soup": "Soup",
        "https://tools.invalid/pdf.iso": "PDF",
        "https://bit.ly/x": "PDF",
    }
    answer("searxng", {"results": [{"url": url, "title": titles[url]} for url in titles]})
    findings = find_downloads("pdf")
    assert [(c.url, c.kind) for c in findings.candidates] == [(next(iter(titles)), "page")]
    assert [dropped.url for dropped in findings.dropped] == ["https://bit.ly/x"]


def test_a_server_without_head_keeps_its_files_and_sends_none(site):
    site.pages |= {"/": links("/a.iso"), "/a.iso": Page(status=501)}
    (found,) = find_downloads("a", sites=[site.url], file_types=["iso"]).candidates
    assert "does not take HEAD" in found.safety_reasons[-1]
    assert "/a.iso" not in site.paths()
