import json

import numpy as np
import pytest

from abf_core.density import fit_conditional, fit_density, held_out_log_likelihood


@pytest.fixture(scope="module")
def scores(shared):
    """Ours, R's better basis, the KDE, the truth, and the training size."""
    rows = []
    for case in json.loads((shared / "data/density/univariate.json").read_text()).values():
        ours = held_out_log_likelihood(fit_density(case["train"], domain=case["domain"]), case["test"])
        peers = {name: np.float64(score) for name, score in case["test_ll"].items()}
        rows.append(
            [ours, np.fmax(peers["r_mop"], peers["r_mte"]), peers["kde"], peers["truth"], len(case["train"])]
        )
    return np.array(rows).T


def test_default_fits_are_ahead_of_r_on_average_and_never_far_behind(scores):
    ours, r, _, truth, _ = scores
    assert (ours - r).mean() > 0
    assert (ours - r)[np.isfinite(truth)].min() > -0.05


def test_default_fits_halve_the_gap_of_r_from_500_points(scores):
    ours, r, _, truth, _ = scores[:, scores[4] >= 500]
    assert (truth - ours).mean() < (truth - r).mean() / 2


def test_default_fits_are_level_with_the_kde_on_two_thirds(scores):
    assert np.mean(scores[0] > scores[2] - 0.01) >= 2 / 3


@pytest.mark.slow
def test_conditional_fits_are_ahead_of_r_at_half_its_gap(shared):
    for name, case in json.loads((shared / "data/density/conditional.json").read_text()).items():
        domains = {key: case[key] for key in ("child_domain", "parent_domain")}
        ours = np.log(fit_conditional(**case["train"], **domains).pdf(**case["test"])).mean()
        peers = case["test_ll"]
        r = max(peers["r_mop"], peers["r_mte"])
        assert ours > (r if peers["truth"] is None else (r + peers["truth"]) / 2), name
