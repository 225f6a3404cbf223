import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router.core.evidence.words import postings, ranker
from skill_router.core.evidence.words.build import Document, build_postings
from skill_router.core.evidence.words.postings import Postings, Shard
from skill_router.core.evidence.words.ranker import rank
from skill_router.core.text.reading import read_prompt

SKILLS = {
    "rds-postgres": "Provision a PostgreSQL database and backups on RDS. Not for MySQL replicas.",
    "mysql-admin": "Administer MySQL servers: users, grants and replication",
    "sso": "Single sign-on authentication with SAML and Okta",
    "helm-charts": "Package and deploy services to Kubernetes with Helm charts",
    "image-resize": "Resize, crop and compress images and make thumbnails",
    "sports-digest": "Summarise the latest sports news and scores",
    "hetong": "审查合同条款并标出法律风险",
    "keihi": "領収書から経費精算の申請書を作成する",
    "beonyeok": "기술 문서를 영어로 번역하고 용어집을 관리합니다",
    "resume-fr": "Rédiger un résumé de réunion avec les décisions",
}
DOCUMENTS = [Document(name, text, (), "Follow the steps.") for name, text in SKILLS.items()]
REQUESTS = {
    "set up a postgres database": "rds-postgres",
    "fix MySQL replication": "mysql-admin",
    "add SAML auth": "sso",
    "deploy the service to k8s": "helm-charts",
    "make thumbnails of these images": "image-resize",
    "please give me my sports digest": "sports-digest",
    "帮我审查这份合同的风险": "hetong",
    "この領収書で経費精算をお願いします": "keihi",
    "이 기술 문서를 번역해 주세요": "beonyeok",
    "redige le resume de la reunion": "resume-fr",
}
UNRELATED = [
    "rename x to total",
    "what's the tallest mountain?",
    "the users liked it",
    "再试一下",
    "",
]


def shard_of(documents, excluded=()):
    return Shard(Postings(memoryview(build_postings(documents))), frozenset(excluded))


LIBRARY = [shard_of(DOCUMENTS)]


def found(ranking):
    return [(hit.place, hit.score, hit.words()) for hit in ranking.hits]


def names(hits):
    return [DOCUMENTS[hit.place[1]].name for hit in hits]


@pytest.mark.parametrize(("prompt", "name"), REQUESTS.items())
def test_the_right_skill_scores_highest(prompt, name):
    assert names(rank(prompt, LIBRARY).hits)[0] == name


def test_a_task_needs_no_body_and_keywords_count():
    task = Document("portal", "A site for clients", ("subscriber self-service",), "")
    assert rank("subscriber self-service", [*LIBRARY, shard_of([task])]).hits[0].place == (1, 0)


def test_hits_carry_falling_scores_and_the_prompts_own_words():
    hits = rank("Resizing images for the Postgres site", LIBRARY).hits
    assert names(hits) == ["image-resize", "rds-postgres"]
    assert hits[0].score > hits[1].score > 0
    assert [set(hit.words()) for hit in hits] == [{"resizing", "images"}, {"postgres"}]


def test_a_long_log_does_not_outvote_the_request():
    log = "2026-01-02 10:11:12 ERROR helm chart failed to deploy to kubernetes\n" * 250
    request = read_prompt(f"resize these images:\n{log}").request
    assert names(rank(request, LIBRARY).hits) == ["image-resize"]


WORDS = " ".join([*SKILLS.values(), *REQUESTS, *UNRELATED, "and write"]).split()
prompts = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join)


@given(prompts, st.lists(st.integers(0, 3), min_size=10, max_size=10), st.sets(st.integers(0, 9)))
def test_sharding_and_exclusion_change_nothing(prompt, homes, gone):
    parts = [[at for at in range(10) if homes[at] == home] for home in range(4)]
    shards = [
        shard_of([DOCUMENTS[at] for at in part], [part.index(at) for at in gone if at in part])
        for part in parts
    ]
    kept = [at for at in range(10) if at not in gone]

    def plain(ranking, layout):
        return {layout[shard][at]: rest for (shard, at), *rest in found(ranking)}

    whole = rank(prompt, [shard_of(DOCUMENTS[at] for at in kept)])
    assert plain(rank(prompt, shards), parts) == plain(whole, [kept])


@given(st.text(), st.text(), st.text())
def test_any_text_can_be_indexed_and_ranked(prompt, description, body):
    shards = [shard_of([Document(description, description, (body,), body)])]
    ranking = rank(f"{prompt} {description}", shards)
    assert all(hit.score > 0 for hit in ranking.hits)


def test_a_huge_document_is_read_only_so_far():
    def built(words):
        text = " ".join(f"w{number}" for number in range(words))
        return build_postings([Document("huge", text, (text,), text)])

    assert built(150_000) == built(20_000)


def test_postings_rank_the_same_when_their_entries_are_read_in_pieces():
    data = build_postings(DOCUMENTS)
    shard = Shard(Postings(memoryview(data), lambda size, at: data[at : at + size]), frozenset())
    for prompt in REQUESTS:
        assert found(rank(prompt, [shard])) == found(rank(prompt, LIBRARY))


@pytest.mark.parametrize("end", [0, 100, -1])
def test_postings_that_are_cut_short_are_refused(end):
    with pytest.raises(ValueError, match="cut short"):
        Postings(memoryview(build_postings(DOCUMENTS)[:end]))


def test_the_finer_directory_of_a_large_shard_ranks_the_same(monkeypatch):
    coarse = build_postings(DOCUMENTS)
    expected = [found(rank(prompt, LIBRARY)) for prompt in REQUESTS]
    monkeypatch.setattr(postings, "_FINE_DIRECTORY_FROM", 1)
    fine = build_postings(DOCUMENTS)
    shard = Shard(Postings(memoryview(fine)), frozenset())

    assert len(fine) > len(coarse)
    assert [found(rank(prompt, [shard])) for prompt in REQUESTS] == expected


def test_common_words_score_the_same_in_lanes_as_one_by_one(monkeypatch):
    texts = list(SKILLS.values())
    documents = [
        Document(f"skill-{at}", texts[at % 10], (), texts[at % 7] * (at % 3)) for at in range(300)
    ]
    shards = [shard_of(documents, excluded=range(0, 300, 9))]
    monkeypatch.setattr(ranker, "_LANES_FROM_ENTRIES", 0)
    monkeypatch.setattr(ranker, "_LANES_FROM_SHARE", 0)
    in_lanes = [rank(prompt, shards) for prompt in REQUESTS]
    assert all(any(term.in_lanes for term in ranking.terms) for ranking in in_lanes)
    monkeypatch.setattr(ranker, "_LANES_FROM_ENTRIES", 10_000)
    assert [found(rank(prompt, shards)) for prompt in REQUESTS] == list(map(found, in_lanes))
