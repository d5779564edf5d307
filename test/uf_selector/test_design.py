from math import comb

import numpy as np
import pytest

from uf_selector import Behaviour, Design, SelectorError
from uf_selector.genome import decode
from uf_selector.polynomial import full_polynomial, read_term, write_term
from uf_selector.transport.problems import CHAPTER

THREE = [Behaviour("a"), Behaviour("b"), Behaviour("c")]


def test_three_behaviours_four_state_variables_two_hormones_and_degree_two_make_71():
    design = Design(THREE, variables=["s1", "s2"], hormones=2, degree=2)
    assert design.chromosome_lengths == (45, 26)
    assert design.parameter_count == 71


def test_the_transport_example_has_100():
    selector = decode(CHAPTER, np.full(100, 0.7))
    assert [len(utility.terms) for utility in selector.utilities.values()] == [10, 10, 56]
    assert CHAPTER.chromosome_lengths == (76, 24)
    assert CHAPTER.parameter_count == 100


@pytest.mark.parametrize(("count", "degree"), [(0, 3), (1, 0), (1, 12), (3, 4), (5, 3)])
def test_a_full_polynomial_has_each_term_once_and_reads_back(count, degree):
    terms = full_polynomial([f"v{n}" for n in range(count)], degree)
    assert len(set(terms)) == len(terms) == comb(count + degree, degree)
    assert [read_term(write_term(term)) for term in terms] == terms


def test_every_gene_changes_the_selector():
    design = Design(THREE, variables=["s1", "s2"])
    genes = np.full(71, 0.3)
    changed = {decode(design, np.where(np.arange(71) == n, 0.8, genes)).model_dump_json() for n in range(71)}
    assert len(changed - {decode(design, genes).model_dump_json()}) == 71


@pytest.mark.parametrize(("gene", "degree"), [(0.0, 0), (0.3, 1), (0.6, 2), (1.0, 3)])
def test_an_evolving_degree_leaves_out_the_higher_terms(gene, degree):
    design = Design([Behaviour("a")], variables=["s"], hormones=0, degree=3, evolve_degree=True)
    utility = decode(design, np.array([gene, 0.6, 0.7, 0.8, 0.9])).utilities["a"]
    assert design.parameter_count == 5
    assert list(utility.terms.items()) == [("1", 0.2), ("s", 0.4), ("s^2", 0.6), ("s^3", 0.8)][: degree + 1]


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        ({"behaviours": [Behaviour("a", ["speed"])]}, "'speed', which is not one of: x1, x2"),
        ({"behaviours": [Behaviour("a"), Behaviour("a")]}, "'a' appears twice"),
        ({"behaviours": THREE, "variables": ["x1"]}, "'x1' appears twice"),
        ({"behaviours": THREE, "variables": ["a*b"]}, "variables.0"),
        ({"behaviours": []}, "one motor behaviour"),
        ({"behaviours": [Behaviour("a", motor=False)]}, "one motor behaviour"),
        ({"behaviours": [*THREE, Behaviour("d", requires={"job": (1, 1)})]}, "d requires 'job'"),
        ({"behaviours": [Behaviour("d", requires={"s": (1, 0)})], "variables": ["s"]}, "range that is empty"),
        ({"behaviours": THREE, "degree": -1}, "degree"),
        ({"behaviours": THREE, "degree": 900}, "more than 10000 parameters"),
        ({"behaviours": THREE, "time_constants": (0, 1)}, "time_constants"),
    ],
)
def test_a_wrong_declaration_is_refused_at_once(declaration, cause):
    with pytest.raises(SelectorError, match=cause):
        Design(**declaration)
