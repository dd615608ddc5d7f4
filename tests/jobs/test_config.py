import pytest
import yaml

from aemvc.bundle import ROOT
from aemvc.errors import InputError
from aemvc.jobs.config import checked
from tests.runs import Study

DEFAULTS = yaml.safe_load((ROOT / "config.yaml").read_text())


def test_the_defaults_are_valid_and_the_schema_lists_exactly_them():
    schema = yaml.safe_load((ROOT / "workflow/schemas/config.schema.yaml").read_text())
    assert checked(DEFAULTS) == DEFAULTS
    assert schema["properties"].keys() == DEFAULTS.keys()


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"registraton": "ants"}, "no setting named registraton. Did you mean registration?"),
        ({"registration": "syn"}, "registration is wrong: 'syn' is not one of"),
        ({"folds": "ten"}, "folds is wrong"),
        ({"preset": "paper", "pet_reference": "brain"}, "sets pet_reference"),
    ],
)
def test_a_bad_setting_is_named(given, words):
    with pytest.raises(InputError, match=words):
        checked(DEFAULTS | given)


@pytest.mark.parametrize(
    ("key", "given", "expected"),
    [
        ("field_strength", ["1.5", "3"], [1.5, 3]),
        ("field_strength", 1.5, [1.5]),
        ("adjust", "age,sex", ["age", "sex"]),
        ("exclude_sites", [381], ["381"]),
        ("output", 2027, "2027"),
        ("harmonize", "null", None),
    ],
)
def test_values_from_the_command_line_get_their_types(key, given, expected):
    assert checked(DEFAULTS | {key: given})[key] == expected


def test_the_paper_preset():
    settings = checked(DEFAULTS | {"preset": "paper"})
    assert (settings["field_strength"], settings["pet_reference"]) == ([1.5], "none")


def test_the_config_in_the_users_folder_is_read_and_checked(tmp_path):
    (tmp_path / "config.yaml").write_text("pet_referense: pons\n")
    log = Study(tmp_path).run("cohort", input="demo", succeeds=False)
    assert "no setting named pet_referense" in log
    assert "Traceback" not in log


def test_a_covariate_that_someone_lacks_is_refused_before_any_imaging(tmp_path):
    study = Study(tmp_path)
    study.write_sheet([{"subject": "a", "t1": "a.nii", "diagnosis": "AD"}])
    assert "adjust needs the age of a" in study.run(adjust="age", succeeds=False)
