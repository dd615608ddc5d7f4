"""Only attenuation-corrected FDG is read, wherever a file says what it holds."""

import json
from contextlib import nullcontext

import pytest

from aemvc.errors import ScanRejected
from aemvc.imaging.intake import read_pet
from tests.imaging.intake.scan_files import (
    AFFINE,
    head,
    item,
    write_dicom,
    write_ecat,
    write_enhanced,
    write_nifti,
)

UNCORRECTED = "not corrected for attenuation"


def drug(**tags):
    return {"RadiopharmaceuticalInformationSequence": [item(**tags)]}


def code(value, meaning=None):
    return [item(CodeValue=value, CodeMeaning=meaning)]


def outcome(cause):
    return pytest.raises(ScanRejected, match=cause) if cause else nullcontext()


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        (drug(RadiopharmaceuticalCodeSequence=code("1", "Florbetapir F^18^")), "Florbetapir"),
        (drug(RadiopharmaceuticalCodeSequence=code("126500")), "Pittsburgh"),
        (drug(RadiopharmaceuticalCodeSequence=code("C-B1042")), "Raclopride"),
        (drug(Radiopharmaceutical="FDG", RadiopharmaceuticalCodeSequence=code("126502")), "T807"),
        (drug(Radiopharmaceutical="FEOBV"), "FEOBV"),
        (drug(RadionuclideCodeSequence=code("40565003")), "nuclide '.11.Carbon'"),
        (drug(RadionuclideHalfLife=122), "half-life of 122"),
        ({"SeriesDescription": "Brain AV45"}, "Brain AV45"),
        ({"CorrectedImage": ["DECY", "NORM"]}, UNCORRECTED),
        ({"CorrectedImage": "DECY"}, UNCORRECTED),
        ({"AttenuationCorrected": "NO"}, UNCORRECTED),
        ({"SeriesDescription": "PET_Brain_NAC"}, UNCORRECTED),
        (drug(Radiopharmaceutical="Ours", RadiopharmaceuticalCodeSequence=code("C-B1031")), None),
        (drug(Radiopharmaceutical="Solution", RadionuclideHalfLife=6586.2), None),
        (drug(RadionuclideCodeSequence=code("C-111A1", "^18^Fluorine")), None),
        ({"CorrectedImage": ["DECY", "ATTN"], "SeriesDescription": "aligned on NAC"}, None),
        ({"CorrectedImage": "", "SeriesDescription": "[BR_CTAC] FDG, tau study"}, None),
    ],
)
def test_dicom(tmp_path, tags, cause):
    files = write_dicom(tmp_path, head(), AFFINE, **tags)
    for scan in (files, [write_enhanced(tmp_path / "enhanced.dcm", files)]):
        with outcome(cause):
            assert read_pet(scan).image.shape == (*head().shape, 1)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"TracerName": "n/a", "Radiopharmaceutical": "Flutemetamol"}, "Flutemetamol"),
        ({"TracerName": "DASB"}, "DASB"),
        ({"TracerRadionuclide": "C11"}, "nuclide 'C11'"),
        ({"AttenuationCorrection": "NONE, 0.000000 cm-1,"}, UNCORRECTED),
        ({"AttenuationCorrection": False}, UNCORRECTED),
        ({"CorrectedImage": ["NORM"]}, UNCORRECTED),
        ({"TracerName": "FDG", "TracerRadionuclide": "F18", "AttenuationCorrection": "n/a"}, None),
        ({"TracerName": "[18F] unknown", "AttenuationCorrection": "non-contrast CT"}, None),
    ],
)
def test_a_sidecar(tmp_path, fields, cause):
    (tmp_path / "pet.json").write_text(json.dumps(fields))
    with outcome(cause):
        assert read_pet([write_nifti(tmp_path / "pet.nii"), tmp_path / "pet.json"]).notes == []


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"tracer": "unknown", "isotope": "C-11"}, "nuclide 'C-11'"),
        ({"corrections": 1 | 512}, UNCORRECTED),
        ({"corrections": 1 | 2 | 512}, None),
        ({"corrections": 4, "tracer": "FDG\0left over PIB"}, None),
    ],
)
def test_ecat(tmp_path, fields, cause):
    with outcome(cause):
        assert read_pet([write_ecat(tmp_path / "pet.v", head(), AFFINE, **fields)]).notes == []


@pytest.mark.parametrize(("tracer", "cause"), [("House mix 2", None), ("Florbetaben", "not FDG")])
def test_a_sidecar_can_vouch_only_for_an_unknown_name(tmp_path, tracer, cause):
    files = write_dicom(tmp_path, head(), AFFINE, tracer=tracer)
    (tmp_path / "pet.json").write_text('{"TracerName": "FDG"}')
    with outcome(cause):
        assert read_pet([*files, tmp_path / "pet.json"]).notes == []
