import pytest

from jaxstyle.metrics.agreement import krippendorff_alpha


def test_krippendorffs_worked_example_with_four_raters_and_missing_answers():
    raters = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    units = [[answer for answer in unit if answer != "."] for unit in zip(*raters, strict=True)]
    assert krippendorff_alpha(units) == pytest.approx(0.743, abs=5e-4)


def test_perfect_agreement_is_one_and_constant_disagreement_is_negative():
    assert krippendorff_alpha(["aa", "bbb"]) == 1
    assert krippendorff_alpha(["ab", "ab"]) == pytest.approx(-0.5)


@pytest.mark.parametrize("units", [[], ["a", "b"], ["aa", "aaa"]])
def test_alpha_is_undefined_without_pairs_or_variation(units):
    assert krippendorff_alpha(units) is None
