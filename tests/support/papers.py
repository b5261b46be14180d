"""A small catalogue of made-up papers, and a citation check over it."""

import json

from localfact.checks.base import Resources
from localfact.checks.citations import CitationCheck
from localfact.index import Index, build_index
from localfact.types import Record

YEAR = 2026

PUBLISHED = r"""
@string{icml = "Proceedings of the 36th International Conference on Machine Learning, {ICML} 2019, Long Beach, USA"}
@inproceedings{tides, title = {{TideNet}: Forecasting Estuary Levels with Sparse Sensors}, booktitle = icml,
  author = {Ren{\'e}e Okafor and Lars van der Berg and Wei Zhang 0003}, year = 2019, doi = {10.7000/icml.2019.41}}
@inproceedings{moss, title = {Counting Moss Spores from Blurred Aerial Images}, booktitle = icml,
  author = {J{\"u}rgen M{\"u}ller and Ana Garc{\'\i}a L{\'o}pez}, year = 2019}
@article{bees, title = {Do Bees Dream? Sleep Phases in the Honeybee Brain}, author = {Haddad, Samir and O'Neil, Kate},
  journal = {Journal of Experimental Entomology}, year = 2012, doi = {10.7001/jee.2012.77}}
@article{short, title = {Soil Memory}, author = {Ida Lund}, journal = {Geoderma}, year = 2001}
@article{parts, title = {Glacier Acoustics in Warm Summers. Part 1}, author = {Ida Lund and Per Holm and Eva Dahl},
  journal = {Physical Review Letters}, year = 2004}
@article{pulled, title = {RETRACTED: Coffee Reverses Ageing in Laboratory Mice}, author = {Tom Vance},
  journal = {Cell Notes}, year = 2015}
@article{han, title = {基于深度学习的潮汐预测方法}, author = {张伟 and 李娜}, journal = {海洋学报}, year = 2020}
@article{rus, title = {Акустика ледников в тёплое лето}, author = {Иванов, Пётр}, journal = {Лёд и снег}, year = 2018}
"""


def preprint(identifier, title, authors, created, abstract="", **more):
    versions = [{"version": "v1", "created": f"Mon, {created} 10:00:00 GMT"}]
    return {
        "id": identifier,
        "title": title,
        "authors": "",
        "abstract": abstract,
        "versions": versions,
        "update_date": "2024-01-01",
        "authors_parsed": [[*name.split(", "), ""] for name in authors],
        **more,
    }


PREPRINTS = [
    preprint(
        "1811.01234",
        "TideNet: Forecasting Estuary Levels with\n  Sparse Sensors",
        ["Okafor, Renée", "van der Berg, Lars", "Zhang, Wei"],
        "5 Nov 2018",
        "We forecast water levels in estuaries. TideNet reduces the forecast error by 31 percent. It is cheap.",
    ),
    preprint("2003.04321", "Lichen Growth as a Clock for Rockfalls", ["Novak, Petra"], "9 Mar 2020"),
    preprint(
        "hep-th/9901007",
        r"Strings on $\alpha$-Deformed Tori",
        ["Rossi, M.", "Kato, H."],
        "4 Jan 1999",
        **{"journal-ref": "Phys.Rev.D61:026001,2000", "doi": "10.7002/PhysRevD.61.026001"},
    ),
]


def index_of(folder, name, content, models):
    source = folder / f"{name}.txt"
    source.write_text(content if isinstance(content, str) else "\n".join(map(json.dumps, content)), encoding="utf-8")
    build_index([source], folder / name, models, vectors=False)
    return Index.open(folder / name)


def check_over(models, *indexes, llm=None):
    return CitationCheck(Resources(models.profile, models, YEAR, llm, indexes))


def findings(check, response, **fields):
    return check.check([Record(response=response, **{"category": "scientific", **fields})])[0]
