import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from aemvc.cli import main
from aemvc.learn import store
from aemvc.learn.dataset import make_task
from aemvc.learn.model import Model, load_model
from aemvc.learn.protocol import Protocol
from aemvc.learn.views import Views
from aemvc.tables import read_tsv, write_tsv
from tests.learn.cohorts import PROVENANCE, cohort, write_tables

KNOWN = {"age": np.linspace(60, 80, 80)[np.arange(80) * 7 % 80], "site": np.array(["a", "b"] * 40)}
TRAINING = cohort({"AD": 20, "CN": 60}, effect=3, covariates=KNOWN)


def fit(protocol, provenance=PROVENANCE):
    return Model.fit(TRAINING, [make_task(TRAINING, "AD/CN")], protocol, provenance)


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.npz"
    store.save(path, fit(Protocol()))
    return path


@pytest.fixture
def new():
    return cohort({"AD": 3, "CN": 3}, effect=3, seed=1)


def arguments(model_path, folder, people, provenance=PROVENANCE):
    paths = write_tables(folder, people, provenance)
    tables = [f"--{view}={paths[view]}" for view in ("mri", "pet")]
    return ["predict", f"--model={model_path}", f"--out={folder / 'answers.tsv'}", *tables]


def predict(model_path, folder, people, *more, provenance=PROVENANCE):
    assert main([*arguments(model_path, folder, people, provenance), *more]) == 0
    return read_tsv(folder / "answers.tsv")


def test_new_people_are_diagnosed_from_the_affected_regions(model_path, tmp_path, new, capsys):
    new.views.mri[0] = np.nan
    rows = predict(model_path, tmp_path, new)
    assert [row["predicted"] for row in rows] == new.labels.tolist()
    assert [row["views_used"] for row in rows[:3]] == ["pet", "mri", "both"]
    assert {row["drivers"].split()[1] for row in rows[:3]} <= {"region_0", "region_1"}
    assert {row["outside_training_range"] for row in rows} == {"false"}
    assert f"P(AD) = {float(rows[0]['p_AD']):.3f}" in capsys.readouterr().out


def test_a_saved_model_answers_as_the_fitted_one(tmp_path):
    model = fit(Protocol(adjust=("age",), harmonize="site"))
    store.save(tmp_path / "model.npz", model)
    loaded = load_model(tmp_path / "model.npz")
    assert list(loaded.prediction_rows("AD/CN", TRAINING)) == list(
        model.prediction_rows("AD/CN", TRAINING)
    )


def test_the_order_of_columns_is_free(model_path, tmp_path, new):
    columns = new.columns[0][::-1]
    turned = replace(
        new, views=Views(*(view[:, ::-1] for view in new.views)), columns=(columns, columns)
    )
    assert predict(model_path, tmp_path / "a", new) == predict(model_path, tmp_path / "b", turned)


def test_people_outside_the_training_range_are_pointed_out(model_path, tmp_path, new):
    new.views.mri[0] *= 1000
    new.views.mri[1, 4] = np.nan
    first, second, *_ = predict(model_path, tmp_path, new)
    assert (first["outside_training_range"], second["outside_training_range"]) == ("true", "false")
    assert "8 MRI features are far outside" in first["notes"]
    assert "1 of 8 MRI features are empty" in second["notes"]
    [young] = predict(model_path, tmp_path, new.take(np.array([2])), "--age=25", "--site=c")
    assert "age 25 is outside the training range, 60 to 80" in young["notes"]
    assert "no training person had site c" in young["notes"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"atlas": "other"}, "the atlas differs"),
        ({"settings": {"pet_reference": "none"}}, "pet_reference is none, and the model's is pons"),
        ({"revisions": {"pet": 2}}, "revision of pet is 2"),
    ],
)
def test_features_made_another_way_are_refused(model_path, tmp_path, new, capsys, change, message):
    assert main(arguments(model_path, tmp_path, new, PROVENANCE | change)) == 1
    assert message in capsys.readouterr().err


def test_features_of_unknown_origin_are_said_to_be_unchecked(model_path, tmp_path, new):
    assert "unchecked" in predict(model_path, tmp_path, new, provenance=None)[0]["notes"]


def test_other_regions_are_refused(model_path, tmp_path, new, capsys):
    renamed = replace(new, columns=(["other", *new.columns[0][1:]], new.columns[1]))
    assert main(arguments(model_path, tmp_path, renamed)) == 1
    assert "lacks region_0 and adds other" in capsys.readouterr().err


def test_an_adjusted_model_asks_for_the_covariate(tmp_path, new, capsys):
    store.save(tmp_path / "model.npz", fit(Protocol(adjust=("age",))))
    assert main(arguments(tmp_path / "model.npz", tmp_path, new)) == 1
    assert "Give --age" in capsys.readouterr().err


def test_a_model_of_foreign_tables_takes_no_scans(tmp_path, capsys):
    store.save(tmp_path / "model.npz", fit(Protocol(), provenance=None))
    (tmp_path / "t1.nii").touch()
    assert (
        main(["predict", f"--model={tmp_path / 'model.npz'}", f"--t1={tmp_path / 't1.nii'}"]) == 1
    )
    assert "cannot take scans" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("version", "format version 99"),
        ("truncated", "is damaged"),
        ("pickle", "is damaged"),
        ("class", "is damaged"),
        ("other content", "is not a model"),
        ("empty", "too few labelled people"),
    ],
)
def test_a_bad_model_file_is_refused(model_path, tmp_path, new, capsys, fault, message):
    path = tmp_path / "model.npz"
    arrays = dict(np.load(model_path))
    match fault:
        case "version":
            np.savez(path, **arrays | {"format_version": 99})
        case "truncated":
            path.write_bytes(model_path.read_bytes()[:5000])
        case "pickle":
            np.savez(path, **arrays | {"0": np.array([{}], dtype=object)})
        case "class":
            store.save(path, Protocol())
        case "other content":
            store.save(path, [1])
        case "empty":
            store.save(path, Model({}, TRAINING.columns, None))
    assert main(arguments(path, tmp_path, new)) == 1
    assert message in capsys.readouterr().err


@pytest.mark.slow
def test_predicting_from_tables_does_not_load_torch(model_path, tmp_path, new):
    script = "import sys, aemvc.cli; aemvc.cli.main(); print('torch' in sys.modules)"
    command = [sys.executable, "-c", script, *arguments(model_path, tmp_path, new)]
    assert subprocess.check_output(command, text=True).endswith("clinical use.\nFalse\n")


@pytest.mark.parametrize(
    ("mri", "pet", "code", "message"),
    [
        ("ok", "failed", 0, "Caution: PET failed: the reason"),
        ("failed", "absent", 1, "t1.nii cannot be used: the reason"),
    ],
)
def test_a_bad_scan_is_explained(
    model_path, tmp_path, new, monkeypatch, capsys, mri, pet, code, message
):
    def workflow(command, **options):
        folder = Path(command[command.index("--directory") + 1])
        assert json.loads((folder / "config.yaml").read_text()) == PROVENANCE["settings"]
        assert read_tsv(folder / "sheet.tsv")[0]["t1"] == str(tmp_path / "t1.nii")
        write_tables(folder / "results", new.take(np.array([1])), PROVENANCE)
        status = {"mri": mri, "pet": pet, "reason": "the reason"}
        write_tsv(folder / "results" / "status.tsv", list(status), [status])
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(subprocess, "run", workflow)
    monkeypatch.chdir(tmp_path)
    Path("t1.nii").touch()
    assert main(["predict", f"--model={model_path}", "--t1=t1.nii"]) == code
    assert message in "".join(capsys.readouterr())
