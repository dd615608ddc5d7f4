import numpy as np
import pytest
from scipy.special import expit

from aemvc.learn.calibration import Calibrator
from aemvc.learn.plus import AEMVCPlus
from aemvc.learn.views import Views
from tests.learn.cohorts import codes, cohort, halves


def fit_and_apply(views, y, train):
    return AEMVCPlus().fit(views.take(train), y[train]).predict_proba(views.take(~train))


def test_who_had_pet_is_no_evidence():
    rng = np.random.default_rng(0)
    y = np.arange(2200) % 2
    views = Views(*rng.normal(size=(2, 2200, 30)))
    views = views.without_pet(rng.random(2200) < np.where(y, 0.8, 0.2))
    found = fit_and_apply(views, y, np.arange(2200) < 200)
    assert (found.argmax(axis=1) == y[200:]).mean() < 0.58
    with_pet = views.has_pet[200:]
    assert abs(found[with_pet, 0].mean() - found[~with_pet, 0].mean()) < 0.1


def test_choosing_among_many_noise_features_gives_no_confidence():
    y = np.arange(300) % 2
    views = Views(*np.random.default_rng(0).normal(size=(2, 300, 300)))
    assert np.abs(fit_and_apply(views, y, np.arange(300) < 100) - 0.5).mean() < 0.1


def test_probabilities_approach_the_true_ones():
    y = np.arange(1300) % 2
    views = Views(*np.random.default_rng(0).normal(size=(2, 1300, 3)))
    for view in views:
        view[:, 0] += y - 0.5
    views = views.without_pet(np.arange(1300) % 3 == 0)
    truth = expit(views.mri[:, 0] + np.nan_to_num(views.pet[:, 0]))[300:]
    assert np.abs(fit_and_apply(views, y, np.arange(1300) < 300)[:, 1] - truth).mean() < 0.07


def test_either_view_may_be_missing_in_training_and_afterwards():
    people = cohort({"AD": 60, "CN": 60}, effect=3, pet_share=1)
    train, y, test, y_test = halves(people.views, codes(people))
    for views in (train, test):
        views.mri[::3], views.pet[1::3] = np.nan, np.nan
    model = AEMVCPlus().fit(train, y)
    assert model.views_used(test)[:3].tolist() == ["pet", "mri", "both"]
    assert (model.predict_proba(test).argmax(axis=1) == y_test).mean() > 0.9


def test_pet_is_left_out_when_one_class_never_had_it():
    people = cohort({"AD": 20, "CN": 20}, pet_share=1)
    train, y, test, _ = halves(people.views, codes(people))
    model = AEMVCPlus().fit(train.without_pet(y == 0), y)
    assert set(model.views_used(test)) == {"mri"}
    hidden = test.without_pet(np.arange(len(test.pet)))
    np.testing.assert_allclose(model.predict_proba(test), model.predict_proba(hidden))


def test_calibrator_lets_a_middle_class_win():
    y = np.arange(300) % 3
    position = y - 1 + 0.2 * np.random.default_rng(0).normal(size=300)
    scores = np.column_stack([-position, 0 * position, position]) / 2
    found = Calibrator().fit(scores, y).predict_proba(scores)
    assert (found.argmax(axis=1) == y).mean() > 0.9


def test_a_few_separable_people_give_no_certainty():
    y = np.arange(6) % 2
    scores = np.eye(2)[y] - 0.5
    assert Calibrator().fit(scores, y).predict_proba(scores).max() == pytest.approx(0.8, abs=0.01)
