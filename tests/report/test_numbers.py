import numpy as np
import pytest

from aemvc.imaging.limits import MEASURES, Measure
from aemvc.report import adnimerge
from aemvc.report.cohort import Cohort, Subject
from aemvc.report.diagnosis import Diagnosis
from aemvc.report.formats import brief
from aemvc.report.norms import Norm
from aemvc.report.quality import Quality
from aemvc.report.roc import FALSE_POSITIVE_RATES, mean_curves
from aemvc.tables import write_tsv
from tests.report.folders import features_of


def test_z_scores_leave_the_subject_and_unknown_values_out():
    values = np.array([[1, 5], [2, np.nan], [3, 6], [10, 7]], float)
    norm = Norm("abcd", values)
    assert norm.z("d", values[3])[0] == pytest.approx(8)
    assert norm.z("patient", np.array([4.0, 3.0])) == pytest.approx([0, -3])
    assert np.isnan(norm.z("d", values[3])[1]), "two others are too few"


@pytest.mark.parametrize("values", [np.empty((0, 1)), np.full((5, 1), 0.1), np.zeros((5, 1))])
def test_there_is_no_z_score_without_a_spread(values):
    assert np.isnan(Norm("abcde"[: len(values)], values).z("patient", np.array([0.2]))).all()


def test_the_areas_under_the_curves_are_the_reported_aucs(results):
    (task,) = Diagnosis(results / "diagnosis").tasks
    path = results / "diagnosis" / "predictions_by_repeat.tsv"
    curves = mean_curves(path, {task.name: list(task.class_sizes)})
    assert len(curves) == 4
    for (_, method), curve in curves.items():
        area = np.trapezoid(curve, FALSE_POSITIVE_RATES)
        assert area == pytest.approx(float(task.metrics(method)["auc"]), abs=0.002)


def test_three_classes_give_the_mean_of_their_curves(tmp_path):
    # A is told apart perfectly, and B and C are not told from each other: 1, 0.75 and 0.75.
    chances = {"A": (0.8, 0.1, 0.1), "B": (0.1, 0.45, 0.45), "C": (0.1, 0.45, 0.45)}
    rows = [
        {"task": "t", "method": "m", "repeat": 1, "fold": fold, "diagnosis": name}
        | dict(zip(("p_A", "p_B", "p_C"), chances[name], strict=True))
        for fold in (1, 2)
        for name in chances
    ]
    write_tsv(tmp_path / "rows.tsv", list(rows[0]), rows)
    curve = mean_curves(tmp_path / "rows.tsv", {"t": "ABC"})["t", "m"]
    assert np.trapezoid(curve, FALSE_POSITIVE_RATES) == pytest.approx(2.5 / 3, abs=0.002)


def test_the_worst_come_first_and_an_unusually_good_scan_is_not_one(monkeypatch):
    monkeypatch.setitem(MEASURES, "fit", Measure("", "", (0.6, 1), (0.3, 1)))
    rows = [
        ("left out", "excluded", "excluded", "n/a"),
        ("perfect", "ok", "excluded", "1"),
        *((f"typical {n}", "ok", "absent", "0.8") for n in range(3)),
        ("marginal", "ok", "ok", "0.62"),
        ("poor", "flagged", "ok", "0.5"),
        ("poorer", "flagged", "ok", "0.4"),
        ("no PET", "ok", "failed", "0.8"),
        ("no MRI", "failed", "absent", "n/a"),
    ]
    columns = ("subject", "mri", "pet", "fit")
    quality = Quality(Subject({}, dict(zip(columns, row, strict=True))) for row in rows)
    order = [subject.id for subject in quality.worst_first()]
    assert order[:5] == ["no MRI", "no PET", "poorer", "poor", "marginal"]
    assert order[-1] == "left out"
    assert quality.least_typical(quality.subjects[1]) is None


def test_our_hippocampus_is_both_sides_and_not_the_parahippocampal_gyrus(results):
    cohort = Cohort(results)
    subject = cohort.subjects["CN-0"]
    left, right, *_ = (float(row["volume_mm3"]) for row in features_of(results, "CN-0"))
    pairs = {pair.measure: pair[2:] for pair in adnimerge.pairs(subject, cohort.regions(subject))}
    assert pairs == {"hippocampus": pytest.approx((6, (left + right) / 1000)), "icv": (1400, 1500)}


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (1577457.2, "1,577,457"),
        (0.78321, "0.783"),
        (5.12e-5, "0.000051"),
        (0, "0"),
        (np.nan, "n/a"),
    ],
)
def test_brief_numbers(value, text):
    assert brief(value) == text
