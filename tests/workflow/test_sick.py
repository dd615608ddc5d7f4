"""Simulated severe Alzheimer's, lesions and an infarct in Colin27, through every T1 rule."""

import nibabel as nib
import numpy as np
import pytest

from aemvc.imaging.atlas import Part
from benchmarks import diseases
from benchmarks.overlap import SIDES, ours_of
from benchmarks.sick import CORTEX
from tests.runs import Study

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def known(colin, atlas):
    part = atlas.part_of_each_label()[colin.labels.data]
    cortex = (part == Part.CORTEX) & (colin.grey.data > 0.5)
    hippocampus = ours_of(colin.labels.data, "hippocampal formation")
    ventricles = part == Part.VENTRICLE
    return diseases.Known(colin.head, part == Part.WHITE, cortex, hippocampus, ventricles)


@pytest.fixture(scope="module")
def severe(known):
    return diseases.with_severe_alzheimers(known, np.random.default_rng(0))


@pytest.fixture(scope="module")
def study(tmp_path_factory, atlas_folder, known, severe):
    study = Study.with_atlas(tmp_path_factory.mktemp("sick"), atlas_folder)
    rng = np.random.default_rng(1)
    heads = {
        "well": known.head,
        "severe": severe.head,
        "lesions": diseases.with_lesions(known, 25, "patches", 2, rng)[0],
        "infarct": diseases.with_infarct(known, (1, 0.5, 0.3), 28, rng)[0],
    }
    study.write_sheet(
        {"subject": name, "t1": study.scan(f"{name}.nii", head)} for name, head in heads.items()
    )
    study.run("features")
    return study


def test_only_the_infarct_is_flagged(study):
    states = {name: study.own_state(name) for name in study.status()}
    assert states == {"well": "ok", "severe": "ok", "lesions": "ok", "infarct": "flagged"}
    assert "infarct" in study.status()["infarct"]["reason"]


def test_the_lesions_are_in_the_status_table_and_in_their_image(study):
    ml = float(study.status()["lesions"]["lesion_ml"])
    assert ml == pytest.approx(25, rel=0.25)
    image = nib.load(study.subject("lesions") / "regions" / "lesions.nii.gz")
    assert np.sum(image.get_fdata() == 1) / 1000 == pytest.approx(ml, abs=0.01)


@pytest.mark.parametrize(
    ("mask", "regions", "column"),
    [
        ("hippocampus", [("hippocampal formation", side) for side in SIDES], "gm_mm3"),
        ("ventricles", [("lateral ventricle", side) for side in SIDES], "volume_mm3"),
        ("cortex", CORTEX, "gm_mm3"),
    ],
)
def test_severe_alzheimers_is_measured_within_a_tenth(study, severe, mask, regions, column):
    found = study.feature("severe", column)
    assert sum(found[key] for key in regions) == pytest.approx(getattr(severe, mask).sum(), rel=0.1)
