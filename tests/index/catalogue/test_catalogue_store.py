import pytest

from localfact.errors import SetupError
from localfact.index.catalogue import Catalogue, CatalogueWriter, work_row
from localfact.sources.papers import Kind, Work

TIDES = Work(
    "x:1",
    "TideNet: Forecasting Estuary Levels",
    ("Okafor, Renée",),
    True,
    (2019, 2020),
    ("ICML",),
    Kind.JOURNAL,
    ("10.7000/a",),
    "1811.01234",
    "2019-06-01",
    "We forecast.",
    True,
)


def write(folder, *works):
    writer = CatalogueWriter(folder)
    for work in works:
        writer.add_row(work_row(work), 0)
    writer.close()
    return Catalogue(folder)


def test_a_work_comes_back_whole_by_each_key(tmp_path):
    catalogue = write(tmp_path, TIDES, Work("x:2", "Estuary birds"))
    assert catalogue.with_title("tide-net. forecasting ESTUARY levels") == catalogue.with_title("TideNet") == [TIDES]
    assert catalogue.with_identifier("doi", "10.7000/A") == catalogue.with_identifier("arxiv", "1811.01234") == [TIDES]
    assert [work.source for work, _ in catalogue.search('title:"forecasting" AND (estuary levels')] == ["x:1", "x:2"]
    assert catalogue.search("zebra") == catalogue.search("") == catalogue.with_title("?") == []
    assert (catalogue.count("Int. Conf. on Machine Learning", 2019), catalogue.count_dois("ICML", "10.7000")) == (1, 1)


def test_an_abandoned_writer_leaves_no_works_and_frees_the_folder(tmp_path):
    writer = CatalogueWriter(tmp_path)
    writer.add_row(work_row(Work("x:2", "Dropped")), 0)
    writer.abandon()
    assert len(write(tmp_path, Work("x:3", "Half a pair \ud83d"))) == 1


def test_the_cited_author_is_found_among_hundreds_of_namesakes(tmp_path):
    editorials = [Work(f"x:{number}", "Editorial", ("Ann Lee",)) for number in range(300)]
    wanted = Work("x:wanted", "Editorial", ("Per Holm",))
    assert wanted in write(tmp_path, *editorials, wanted).with_title("Editorial", ["Holm, P."])


def test_another_format_is_refused(tmp_path):
    write(tmp_path, TIDES)
    (tmp_path / "catalogue.json").write_text('{"format": 99}')
    with pytest.raises(SetupError, match="format 99"):
        Catalogue(tmp_path)
