import csv
import io
import subprocess
import sys
from statistics import mean, stdev

import pytest

from aemvc.cli import main
from aemvc.commands import show as command
from tests.report.folders import MARKUP, build, features_of


@pytest.fixture
def show(results, capsys):
    def run(*arguments, folder=results):
        code = main(["show", *arguments, *([f"--results={folder}"] if folder else [])])
        return code, *capsys.readouterr()

    return run


def tsv_rows(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def test_the_most_abnormal_region_comes_first_and_all_shows_the_rest(show, monkeypatch):
    monkeypatch.setattr(command, "SHOWN", 1)
    code, out, _ = show("AD-0")
    assert code == 0 and "SIMULATED" in out and "ratio to pons" in out
    assert "hippocampal formation, left" in out and "angular" not in out and "1 of 4" in out
    assert "angular" in show("AD-0", "--all")[1]


def test_the_tsv_has_every_digit_and_z_scores_against_the_controls(show, results):
    rows = tsv_rows(show(MARKUP, "--tsv")[1])
    written = features_of(results, MARKUP)
    assert len(rows) == len(written) and written[0].items() <= rows[0].items()
    controls = [f"CN-{n}" for n in range(6)] + ["blurred"]
    for feature, names in (("gm_per_icv", controls), ("pet_suvr", controls[:5])):
        values = [float(features_of(results, name)[0][feature]) for name in names]
        expected = (float(written[0][feature]) - mean(values)) / stdev(values)
        assert float(rows[0][f"{feature}_z"]) == pytest.approx(expected, rel=1e-5)
    assert rows[0]["z_reference"] == "controls"


def test_without_controls_it_says_whom_it_compares_with(show, tmp_path):
    folder = build(tmp_path, [{"subject": f"s{n}"} for n in range(4)])
    out = show("s0", folder=folder)[1]
    assert "too few controls): 3 with MRI" in out and "SUVR" not in out
    assert tsv_rows(show("s0", "--tsv", folder=folder)[1])[0]["z_reference"] == "cohort"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("blured", "Did you mean 'blurred'"),
        ("ad-3", "Did you mean 'AD-3'?"),
        ("../atlas", "has no subject"),
        ("broken", "MRI failed: the file is cut short"),
    ],
)
def test_no_table_is_an_error_that_says_why(show, typed, message):
    code, out, error = show(typed)
    assert (code, out) == (1, "") and message in error


def test_the_folder_comes_from_the_config_and_a_wrong_one_is_named(
    show, results, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert "results has no status.tsv" in show("CN-0", folder=None)[2]
    (tmp_path / "config.yaml").write_text(f"output: {results}")
    assert show("CN-0", folder=None)[0] == 0


def test_control_characters_do_not_reach_the_terminal(show, tmp_path):
    folder = build(tmp_path, [{"subject": "s", "flags": ["red\x1b[31m"]}])
    assert "red [31m" in show("s", folder=folder)[1]


def test_it_loads_nothing_slow(results):
    script = "import sys; from aemvc.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    arguments = [sys.executable, "-c", script, "show", "CN-0", f"--results={results}"]
    words = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout.split()
    assert "aemvc.report.norms" in words
    assert not {"scipy", "matplotlib", "nibabel", "pandas", "torch"} & set(words)
