import gzip

import pytest

from localfact.index import Index, build_index
from tests.support.dumps import PAPERS, WIKI, json_lines, write

DUMPS = {
    "bibtex": PAPERS,
    "dblp": '<dblp><article key="a"><author>Ann Lee</author><title>Tides.</title><year>2018</year></article></dblp>',
    "json-lines": json_lines({"text": "The tide turns."}),
    "mediawiki": WIKI,
}


@pytest.mark.parametrize("name", DUMPS)
def test_a_compressed_dump_is_probed_and_then_built(name, tmp_path, models):
    build_index(
        [write(tmp_path / "dump.gz", gzip.compress(DUMPS[name].encode()))],
        tmp_path / "index",
        models,
        vectors=False,
        warn=print,
    )
    manifest = Index.open(tmp_path / "index").manifest
    assert manifest.passages + manifest.works
