import pytest

from localfact.index.catalogue.venues import same_venue, venue_key

NEURIPS = "Advances in Neural Information Processing Systems 34: Annual Conference, NeurIPS 2021, virtual"
CASES = {
    True: [
        ("NIPS", NEURIPS),
        ("Adv Neural Inf Process Syst", NEURIPS),
        ("JMLR", "J. Mach. Learn. Res."),
        ("Journal of Machine Learning Research", "J. Mach. Learn. Res."),
        ("Physical Review Letters", "Phys.Rev.Lett.99:131803,2007"),
        ("PRL", "Phys. Rev. Lett. 99, 160401 (2007)"),
        ("The Astrophysical Journal", "ApJ, 663, 277"),
        ("MNRAS", "Mon.Not.Roy.Astron.Soc.378:211-220,2007"),
        ("Journal of High Energy Physics", "JHEP 0707:050,2007"),
        ("Monthly Notices of the Royal Astronomical Society", "Mon. Not. R. Astron. Soc. 378"),
        ("Astronomy & Astrophysics", "A&A 470, 1 (2007)"),
        ("Proc Natl Acad Sci U S A", "Proceedings of the National Academy of Sciences"),
        ("N Engl J Med", "New England Journal of Medicine"),
        ("Lancet", "The Lancet"),
        ("Communications of the ACM", "Commun. ACM"),
        ("Proceedings of the 23rd Annual Symposium on Foundations of Computer Science", "FOCS"),
        ("IEEE TPAMI", "IEEE Trans. Pattern Anal. Mach. Intell."),
        ("NAACL-HLT", "NAACL-HLT (1)"),
        ("PLoS One", "PLOS ONE"),
        ("International Conference on Data Engineering", "ICDE"),
        ("CVPR'21", "2021 IEEE/CVF Conference on Computer Vision and Pattern Recognition (CVPR)"),
        ("Nuclear Physics B", "Nucl.Phys.B780:1-20,2007"),
        ("Journal of Physics A", "J. Phys. A: Math. Theor. 40 (2007) 1"),
        ("Proceedings of the AAAI Conference on Artificial Intelligence", "AAAI"),
        ("Proceedings of the IEEE", "Proc. IEEE"),
        ("Journal of the ACM", "J. ACM"),
        ("Acta Physica Polonica B", "ActaPhys.Polon.B38:1,2007"),
    ],
    False: [
        ("ICLR", NEURIPS),
        ("Nature", "Nature Communications"),
        ("Physical Review B", "Phys.Rev.D76:013009,2007"),
        ("Physical Review Letters", "Phys. Rev. E 76"),
        ("ICCV", "Conference on Computer Vision and Pattern Recognition"),
        ("Machine Learning", "International Conference on Machine Learning"),
        ("Science", "JHEP 0707:050,2007"),
        ("Pacific Rim Symposium on Neural Information Systems", NEURIPS),
        ("TACL", "ACL"),
        ("Nature", "Science"),
    ],
    None: [("International Conference on Conceptual Modeling", "ER"), ("Acta Oceanologica Sinica", "海洋学报")],
}


@pytest.mark.parametrize(("cited", "held", "same"), [(*pair, same) for same, pairs in CASES.items() for pair in pairs])
def test_same_venue(cited, held, same):
    assert same_venue(cited, held) is same


def test_editions_and_abbreviations_share_a_key():
    assert venue_key("NeurIPS") == venue_key(NEURIPS)
    assert (
        venue_key("Physical Review Letters") == venue_key("Phys.Rev.Lett.99:131803,2007") != venue_key("Phys. Rev. D")
    )
