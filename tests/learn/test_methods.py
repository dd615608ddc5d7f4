"""Each method does what it is for."""

import numpy as np
import pytest
import torch
from scipy.linalg import subspace_angles
from sklearn.feature_selection import chi2
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from aemvc.learn.classifiers import BalancedSVM
from aemvc.learn.kcca import LinearCCA
from aemvc.learn.methods import make_embedding, make_method
from aemvc.learn.protocol import METHODS, Protocol
from aemvc.learn.rivals.classic import KCom, MCIVKernels
from aemvc.learn.rivals.deep import DeepCCA, total_correlation
from aemvc.learn.rivals.imvwl import IMVWL
from aemvc.learn.rivals.mdcr import MDcR
from aemvc.learn.selection import ClippedScaler, chi_square
from aemvc.learn.views import Views, fill_rows
from tests.learn.cohorts import codes, cohort, halves

BLIND = ("majority", "availability")


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def correlation(a, b):
    return abs(np.corrcoef(a, b)[0, 1])


def score(method, views, y):
    train, y_train, test, y_test = halves(views, y)
    predicted = method.fit(train, y_train).predict_proba(test).argmax(axis=1)
    return balanced_accuracy_score(y_test, predicted)


@pytest.mark.parametrize("name", [name for name in METHODS if name not in BLIND])
def test_every_method_finds_a_small_class(name):
    people = cohort({"AD": 30, "CN": 130}, effect=3, pet_share=0.9)
    assert score(make_method(name, Protocol(), 0), people.views, codes(people)) > 0.85


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    "case", ["one a class", "no PET", "one PET", "no MRI for some", "constant"]
)
def test_every_method_gives_probabilities_on_thin_data(name, case):
    y = np.arange(3 if case == "one a class" else 9) % 3
    mri, pet = noise(2, len(y), 4) * (case != "constant")
    pet[{"no PET": 0, "one PET": 1}.get(case, 7) :] = np.nan
    if case == "no MRI for some":
        mri[:3] = np.nan
    new = Views(*noise(2, 3, 4, seed=1)).without_pet(np.array([0]))
    new.mri[1] = np.nan
    found = make_method(name, Protocol(), 0).fit(Views(mri, pet), y).predict_proba(new)
    assert found.shape == (3, 3)
    np.testing.assert_allclose(found.sum(axis=1), 1)


def test_chi_square_is_scikit_learns_after_scaling_and_skips_missing_rows():
    view, y = noise(40, 5) * [1, 10, 100, 1e3, 1e4], np.arange(40) % 3
    expected = chi2(minmax_scale(view[5:]), y[5:])[0]
    view[:5] = np.nan
    np.testing.assert_allclose(chi_square(view, y), expected)


def test_scaler_imputes_cells_keeps_empty_rows_and_ignores_constants():
    scaler = ClippedScaler().fit(np.array([[1, 0.1], [3, 0.1], [np.nan, 0.1]]))
    found = scaler.transform(np.array([[np.nan, 7], [100, 0.1], [np.nan, np.nan]]))
    np.testing.assert_array_equal(found, [[0, 0], [4, 0], [np.nan, np.nan]])


@pytest.mark.parametrize("classes", [2, 3])
def test_svm_probabilities_follow_libsvms_vote(classes):
    y = np.arange(150) % classes
    points = noise(150, 3) + 2 * np.eye(3)[y]
    votes = SVC(class_weight="balanced").fit(points, y).predict(points)
    assert (
        BalancedSVM().fit(points, y).predict_proba(points).argmax(axis=1) == votes
    ).mean() > 0.98


def test_fill_is_noise_or_the_mean_and_touches_only_missing_rows():
    views = Views(*noise(2, 400, 3)).without_pet(np.arange(300))
    random, mean = (
        fill_rows(views, fill, np.random.default_rng(1)).pet for fill in ("random", "mean")
    )
    assert random[:300].std() == pytest.approx(1, abs=0.1)
    assert not mean[:300].any()
    np.testing.assert_array_equal(random[300:], views.pet[300:])


def test_feacon_joins_evidence_that_neither_view_holds_alone():
    views = Views(*noise(2, 400, 2))
    y = (views.mri[:, 0] * views.pet[:, 0] > 0).astype(int)
    assert score(make_method("feacon", Protocol(), 0), views, y) > 0.85


def test_cca_and_the_deep_objective_find_the_principal_angles():
    first = noise(200, 4)
    second = first[:, :3] + noise(200, 3, seed=1) * [0.3, 1, 3]
    expected = np.cos(subspace_angles(first - first.mean(0), second - second.mean(0)))[::-1]
    cca = LinearCCA(ridge=0).fit([first, second])
    variates = cca.transform([first, second])
    np.testing.assert_allclose(cca.correlations_, expected)
    assert correlation(variates[:, 0], variates[:, 3]) == pytest.approx(expected[0])
    total = total_correlation(torch.tensor(first), torch.tensor(second), 0.0)
    assert total.item() == pytest.approx(expected.sum())


@pytest.mark.parametrize(
    ("name", "low", "high"), [("cca", 0, 0.3), ("kcca", 0.8, 1), ("dcca", 0.8, 1)]
)
def test_only_kernel_and_deep_cca_find_a_curved_relation_in_new_people(name, low, high):
    first = np.random.default_rng(0).uniform(-2, 2, size=(300, 1))
    train, _, test, _ = halves(Views(first, first**2 + 0.1 * noise(300, 1)), np.zeros(300))
    embedding = make_embedding(name, Protocol(n_components=2), 0)
    if name == "dcca":
        embedding.step.set_params(epochs=150, learning_rate=0.01, ridge=0.01)
    embedding.fit_transform(train)
    assert low < correlation(*embedding.transform(test).T) < high


def test_dccae_keeps_what_only_one_view_holds_and_dcca_drops_it():
    shared, private = noise(2, 300, 1)
    views = Views(np.hstack([shared] + [private] * 4), shared + 0.1 * noise(300, 1, seed=1))

    def kept(reconstruction):
        model = DeepCCA(
            n_components=2, reconstruction=reconstruction, epochs=100, learning_rate=0.01
        )
        return correlation(model.fit(views).transform(views)[:, 0], private[:, 0])

    assert kept(0.0) < 0.2
    assert kept(1.0) > 0.8


def test_mdcr_climbs_its_objective_towards_the_direction_that_the_views_share():
    shared, *private = noise(3, 200, 1)
    views = Views(*(np.hstack([1.3 * own, shared]) for own in private))
    alone, linked = (MDcR(n_components=2, dependence=d).fit(views) for d in (0.0, 1000.0))
    assert correlation(*alone.transform(views).T) < 0.3
    assert correlation(*linked.transform(views).T) > 0.95
    assert np.diff(linked.objective_).min() > -1e-9


def test_mciv_gives_a_missing_person_the_pet_of_their_mri_neighbours():
    group = np.arange(60) % 2
    mri, pet = 0.1 * noise(2, 60, 2) + group[:, None]
    completed = MCIVKernels().fit_transform(Views(mri, pet).without_pet(np.arange(20)))[1]
    np.testing.assert_array_equal(group[20 + completed[:20, 20:].argmax(axis=1)], group[:20])


@pytest.mark.parametrize("informative", [0, 1])
def test_k_com_leans_on_the_informative_view(informative):
    views = Views(*noise(2, 200, 3))
    y = (views[informative][:, 1] * views[informative][:, 2] > 0).astype(int)
    assert abs(KCom().fit(views, y).pet_share_ - informative) < 0.45


def test_imvwl_descends_and_classifies_from_either_view_alone():
    people = cohort({"AD": 60, "CN": 60}, effect=3, pet_share=1)
    train, y, test, y_test = halves(people.views, codes(people))
    train.mri[::3], train.pet[1::3] = np.nan, np.nan
    model = IMVWL(rank=4).fit(train, y)
    assert np.diff(model.objective_).max() < 1e-9
    assert min(basis.min() for basis in model.bases_) >= 0
    for alone in (Views(test.mri, test.pet * np.nan), Views(test.mri * np.nan, test.pet)):
        assert (model.predict_proba(alone).argmax(axis=1) == y_test).mean() > 0.85


def test_impute_logistic_uses_pet_and_mri_only_does_not():
    y = np.arange(200) // 2 % 2
    views = Views(*noise(2, 200, 3))
    views.pet[:, 0] += 4 * y
    assert score(make_method("impute-logistic", Protocol(), 0), views, y) > 0.9
    assert score(make_method("mri-only", Protocol(), 0), views, y) < 0.65


def test_availability_reads_who_has_pet():
    y = np.arange(40) // 2 % 2
    views = Views(*noise(2, 40, 3)).without_pet(y == 0)
    assert score(make_method("availability", Protocol(), 0), views, y) == 1
