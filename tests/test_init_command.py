import yaml

from aemvc.bundle import ROOT
from aemvc.cli import main
from aemvc.cohort import plan_cohort


def test_the_config_holds_every_default_and_names_a_valid_sheet(tmp_path):
    folder = tmp_path / "new" / "study"
    assert main(["init", str(folder)]) == 0

    text = (folder / "config.yaml").read_text()
    defaults = yaml.safe_load((ROOT / "config.yaml").read_text())
    assert yaml.safe_load(text) == defaults | {"input": "samples.csv"}
    assert text.startswith("#")
    people = plan_cohort(folder / "samples.csv").people
    assert [(person.subject, person.diagnosis, bool(person.pet)) for person in people] == [
        ("001", "CN", True),
        ("002", "MCI", False),
        ("003", "AD", True),
    ]


def test_a_file_that_is_there_is_kept(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").write_text("seed: 7\n")
    assert main(["init"]) == 0
    assert (tmp_path / "config.yaml").read_text() == "seed: 7\n"
    assert (tmp_path / "samples.csv").exists()
    assert "Kept config.yaml" in capsys.readouterr().out
