from concurrent.futures import ThreadPoolExecutor

import pytest

from localfact.config import ModelSpec
from localfact.index import Index, Passage, build_index, embedding
from localfact.models import store
from localfact.models.model_set import ModelSet
from tests.support.dumps import PAPERS, WIKI, dump, json_lines, page, write


@pytest.fixture(scope="module")
def unranked(profile):
    return ModelSet(profile.model_copy(update={"reranker": None}))


def built(folder, content, models, **options):
    build_index([write(folder / "source", content)], folder / "index", models, warn=lambda _: None, **options)
    return Index.open(folder / "index")


@pytest.fixture(scope="module")
def full(tmp_path_factory, models):
    return built(tmp_path_factory.mktemp("full"), WIKI, models)


@pytest.fixture(scope="module")
def words(tmp_path_factory, models):
    return built(tmp_path_factory.mktemp("words"), WIKI, models, vectors=False)


def test_a_hit_knows_where_it_came_from(full, models):
    ((best, second),) = full.search(["Who was the last keeper of Skerrow Lighthouse?"], models, 2)
    text = "The last keeper, Ines Marlow, left in 1988."
    assert best.passage == Passage(text, "Skerrow Lighthouse", "Keepers", "testwiki:1@100", "2021-03-04", "prose")
    assert best.aliases == ("Gull Light", "The Old Lamp")
    assert best.score > max(second.score, 0)
    assert (full.name, full.language, full.catalogue) == ("index", "en", None)


def test_vectors_find_what_shares_no_word(full, words, unranked):
    assert full.search(["doctor turned artist"], unranked, 1)[0][0].passage.title == "Oda Brenn (painter)"
    assert words.search(["doctor turned artist"], unranked, 1) == [[]]


def test_the_index_is_searched_with_its_own_embedder(full, unranked):
    other = ModelSet(unranked.profile.model_copy(update={"embedder": ModelSpec(path="/no/such/model")}))
    assert full.search(["doctor"], other, 3) == full.search(["doctor"], unranked, 3)


def test_an_index_records_its_embedders_commit_and_not_a_branch(tmp_path, unranked, monkeypatch):
    commit, find = unranked.profile.embedder, store.find
    branch = ModelSpec(name=commit.name, revision="main")
    monkeypatch.setattr(store, "find", lambda spec: find(commit if spec == branch else spec))
    index = built(tmp_path, WIKI, ModelSet(unranked.profile.model_copy(update={"embedder": branch})))
    assert index.manifest.vectors.embedder == commit


def test_shards_search_as_one(tmp_path, full, unranked, monkeypatch):
    monkeypatch.setattr(embedding, "SPAN", 4)
    sharded = built(tmp_path, WIKI, unranked)
    assert [shard.vectors for shard in sharded.manifest.vectors.shards] == [2, 1, 2, 1]
    found, expected = (index.search(["doctor"], unranked, 6)[0] for index in (sharded, full))
    assert [hit.passage for hit in found] == [hit.passage for hit in expected]


@pytest.mark.parametrize("query", ["Gull Light is tall", "the old lamp", "SKERROW lighthouse's size", "gull"])
def test_titles_and_aliases_lead_to_the_page(words, unranked, query):
    assert words.search([query], unranked, 1)[0][0].passage.title == "Skerrow Lighthouse"


def test_a_named_page_gives_its_lead_and_infobox_over_many_mentions(tmp_path, models):
    mentions = [page(f"Report {n}", "Gull Light was first lit. Gull Light shone.", id=n) for n in range(10, 160)]
    index = built(tmp_path, WIKI + dump(*mentions), models, vectors=False)
    hits = index.search(["When was Gull Light first lit?"], models, 20)[0]
    assert {(None, "prose"), ("Infobox", "infobox")} <= {
        (hit.passage.section, hit.passage.kind) for hit in hits if hit.passage.title == "Skerrow Lighthouse"
    }


@pytest.mark.parametrize(
    "query",
    [
        "-sheep",
        "NOT sheep",
        'text:"sheep',
        "sheep^ AND ([*",
        "'; DROP TABLE names; -- sheep",
        "sheep \ud800\0",
        "12500",
    ],
)
def test_a_query_is_only_words(full, words, models, query):
    assert "12,500 sheep" in words.search([query], models, 1)[0][0].passage.text
    assert any("12,500 sheep" in hit.passage.text for hit in full.search([query], models, 3)[0])


def test_batches_keep_order_and_threads_agree(full, models):
    queries = ["wool", "", "keeper", "wool", "  "]
    batch = full.search(queries, models, 2)
    assert [len(hits) for hits in batch] == [2, 0, 2, 2, 0]
    assert "Wool" in batch[0][0].passage.text and "keeper" in batch[2][0].passage.text
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: full.search(queries, models, 2), range(4))) == [batch] * 4


@pytest.mark.parametrize(
    ("language", "texts", "query"),
    [
        ("ru", ["Река течёт на юг.", "Самолёты садятся у моря."], "самолет"),
        ("ru", ["Река течёт на юг.", "Завод основан купцом Громовым."], "Громов"),
        ("ru", ["Река течёт на юг.", "Купец Громов основал завод."], "о Громове"),
        ("zh", ["这条河向南流。", "飞机在海边降落。"], "飞机降落在哪里"),
        ("en", ["The river runs to the south.", "The planes landed by Ålesund."], "landing alesund"),
    ],
)
def test_words_match_across_inflection_and_spelling(tmp_path, unranked, language, texts, query):
    index = built(tmp_path, json_lines(*({"text": text} for text in texts)), unranked, vectors=False)
    assert index.language == language
    assert [hit.passage.text for hit in index.search([query], unranked, 5)[0]] == [texts[1]]


def test_papers_fill_the_catalogue_and_abstracts_become_passages(tmp_path, models):
    index = built(tmp_path, PAPERS, models)
    assert (len(index.catalogue), index.manifest.sources[0].skipped) == (2, 1)
    assert index.search(["species on north faces"], models, 5)[0][0].passage.source == "bibtex:moss"
    assert index.search_works("tides in narrow fjords", 1)[0].passage.source == "bibtex:tides"


def test_a_catalogue_needs_no_passages(tmp_path, models):
    index = built(tmp_path, PAPERS[PAPERS.index("@article{tides") :], models)
    assert (len(index.catalogue), index.has_passages, index.search(["tides"], models, 5)) == (1, False, [[]])


def test_an_english_profile_does_not_rerank_or_silently_embed_another_script(tmp_path, models, unranked):
    source = write(tmp_path / "rows", json_lines({"text": "Река течёт на юг."}, {"text": "Река замерзает зимой."}))
    warnings = []
    build_index([source], tmp_path / "index", models, warn=warnings.append)
    index = Index.open(tmp_path / "index")
    assert ["--profile multilingual" in warning for warning in warnings] == [True]
    assert index.search(["река зимой"], models, 2) == index.search(["река зимой"], unranked, 2)
