import pytest

from milviz import Bags
from milviz.plots.theme import in_lines, label_name, short_name, short_names


def test_a_long_name_keeps_both_ends_and_stays_text():
    assert short_name("TCGA-" + "x" * 50 + "-DX1", 12) == "TCGA-x…x-DX1"
    assert short_names(["<b>", 7, "<b>"]) == ["&lt;b&gt;", "7", "&lt;b&gt;"]


@pytest.mark.parametrize(
    "middles", [["left", "right"], ["a" + "-" * 30 + "1", "a" + "-" * 30, "b"]]
)
def test_names_that_differ_only_in_the_middle_stay_different(middles):
    names = short_names(f"{'x' * 30}{middle}{'y' * 30}" for middle in middles)
    assert len(set(names)) == len(middles)
    assert max(map(len, names)) <= 28


def test_a_bags_class_is_cut_to_the_word_that_tells_it_from_the_others():
    labels = [f"Invasive carcinoma of the {kind} type, untreated" for kind in ("lobular", "ductal")]
    bags = Bags([[[0]], [[1]]], labels)
    assert [label_name(bags, at, 14) for at in (0, 1)] == ["…lobular type…", "…ductal type,…"]


def test_a_name_breaks_between_its_words():
    assert in_lines("tumor_tissue", 10) == "tumor_<br>tissue"
    assert in_lines("tumor_tissue &lt;1", 20) == "tumor_tissue &lt;1"
