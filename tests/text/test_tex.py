import pytest

from localfact.text.tex import untex


@pytest.mark.parametrize(
    ("tex", "plain"),
    [
        (
            r"Bal\'azs, M{\"{u}}ller, Garc{\'{\i}}a, Dvo\v{r}\'ak, Fran\c cois",
            "Balázs, Müller, García, Dvořák, François",
        ),
        (r"{\L}ukasz Gro\ss e and S{\o}ren", "Łukasz Große and Søren"),
        ("Hsuan{-}Tien on {GPUs}\n   and~more", "Hsuan-Tien on GPUs and more"),
        (r"$\alpha$-stable \emph{laws} in {\bf bold} and $\mathcal{O}(n)$", "α-stable laws in bold and O(n)"),
        (r"Using \TeX{} \& friends for 5\% of \$3 \{x\}", "Using TeX & friends for 5% of $3 {x}"),
        ("Ch&apos;ng &amp; R&D; co", "Ch'ng & R&D; co"),
    ],
)
def test_untex(tex, plain):
    assert untex(tex) == plain
