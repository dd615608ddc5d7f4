import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aemvc.cohort import Person, Plan, ScanSource, plan_cohort
from aemvc.cohort.people import id_problem
from aemvc.errors import InputError
from aemvc.tables import read_tsv, write_tsv

CLEAN = """subject,t1,pet,diagnosis,age,sex,field_strength,exclude
007,scans/a.nii,scans/a_pet.nii,CN,71.5,F,1.5,no
b,scans/b.nii,,AD,80,M,3,
"""


@pytest.fixture
def plan(tmp_path):
    def from_text(text, **settings):
        (tmp_path / "sheet.csv").write_bytes(text.encode())
        return plan_cohort(tmp_path / "sheet.csv", **settings)

    return from_text


def test_a_clean_sheet(plan, tmp_path):
    first, second = plan(CLEAN).people
    assert first == Person(
        "007",
        ScanSource(tmp_path / "scans/a.nii"),
        ScanSource(tmp_path / "scans/a_pet.nii"),
        diagnosis="CN",
        age=71.5,
        sex="F",
        field_strength=1.5,
        label_source="sheet",
    )
    assert (second.pet, second.pet_absent_reason) == (None, "no PET is listed in the sheet")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace(",", ";").replace("1.5", "1,5"),
        CLEAN.replace(",", " \t ").replace("scans/", "scans\\"),
        CLEAN.replace(",1.5,", ",1.50E+00,"),
        "My cohort, May\n,,\n" + CLEAN + "# checked\n",
        "Exclude,Field Strength,Sex,AGE,Diagnosis,PET,T1,Subject ID\n"
        "FALSE,1.5T,female,71.50,nc,scans/a_pet.nii,./scans/a.nii,007\n"
        "0,3 T,m,80.0,Dementia,NA,x/../scans/b.nii,b\n",
    ],
)
def test_the_same_cohort_however_it_was_saved(plan, text):
    assert plan(text).people == plan(CLEAN).people


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,1.nii\nb,2.nii\na,3.nii", "lines 2 and 4: the id a is used twice"),
        ("a,1.nii\nA,2.nii", "lines 2 and 3: the id A would share a folder with a"),
        ("\u00e9,1.nii\ne\u0301,2.nii", "would share a folder"),
        ("a,1.nii\nb,x/../1.nii", "lines 2 and 3: a and b have the same scan"),
        ("<logs>,1.nii", "line 2.*contains <logs>"),
        ("a/b,1.nii\nc..,2.nii", "line 2.*contains /.*\n.*line 3.*contains [.][.]"),
        ("a\\b,1.nii", "contains"),
        (".a,1.nii", "starts with a dot"),
        ("{a},1.nii", "contains {"),
        ("a\u200b,1.nii", "invisible character"),
        ("é" * 51 + ",1.nii", "longer than 100 bytes"),
        (",1.nii", "line 2.*is empty"),
        ("a,", "line 2: a has no t1"),
        ("a,1.nii,2", "line 2, column diagnosis: '2' is not a diagnosis"),
        ("a,1.nii,CN,70,maybe", "Use yes, no or pet"),
        ("", "has a header and no people"),
    ],
)
def test_faults_name_their_rows(plan, rows, message):
    with pytest.raises(InputError, match=message):
        plan(f"subject,t1,diagnosis,age,exclude\n{rows}\n")


def test_a_lacking_column_and_a_misspelt_one_are_named(plan):
    with pytest.raises(InputError, match="no column named t1; its columns are subject, scan"):
        plan("subject,scan\na,1.nii")
    assert "not used: diagnosys" in plan("subject,t1,diagnosys\na,1.nii,CN").summary()


@pytest.mark.parametrize("subject", ["007", "a b", "é", "<b x=1>&'x", "NA", "=1+1", "#1", "1e5"])
def test_odd_ids_are_legal(plan, subject):
    assert plan(f"subject,t1\n{subject},1.nii").people[0].subject == subject


texts = st.text(st.sampled_from("a0é '\"=+-@,;|[]{}#&\t\n"), min_size=1, max_size=8)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    subject=texts.filter(lambda text: text == text.strip() and not id_problem(text)),
    name=texts,
    reason=texts,
    age=st.floats(1, 120),
)
def test_cohort_tsv_gives_the_same_people_back(tmp_path_factory, subject, name, reason, age):
    folder = tmp_path_factory.getbasetemp()
    person = Person(
        subject,
        ScanSource(folder / "scans" / f"{name}.nii"),
        ScanSource(folder / "pets", "I9000001"),
        age=age,
        exclude="pet",
        exclude_reason=f"{reason.lstrip()}x",
        pet_smoothing_mm=5.29,
    )
    Plan([person], [], []).write_cohort(folder / "cohort.tsv")
    assert plan_cohort(folder / "cohort.tsv").people == [person]


def test_an_edited_cohort_tsv_drops_what_no_longer_holds(tree, tmp_path):
    tree.t1("999_S_9001")
    tree.pet("999_S_9001", "Coreg, Avg, Std Img and Vox Siz, Uniform 6mm Res")
    other = tree.pet("999_S_9001", day="2009-01-01", suffix=".dcm", n_files=2)
    tree.write_collection()
    path = tmp_path / "cohort.tsv"
    plan_cohort(tree.root, pet_level="8mm").write_cohort(path)
    (row,) = read_tsv(path)
    assert (row["pet_smoothing_mm"], row["label_source"]) == ("5.29", "collection Group: MCI")

    write_tsv(path, list(row), [row | {"pet": other.folder, "diagnosis": "AD"}])

    (person,) = plan_cohort(path).people
    assert person.pet == ScanSource(other.folder, other.image_id)
    assert (person.pet_smoothing_mm, person.gap_days, person.label_source) == (0, None, "sheet")


def test_excluded_people_excluded_pet_and_absent_pet_stay_distinct(plan, tmp_path):
    listed = tmp_path / "out.tsv"
    listed.write_text("subject\texclude\treason\nc\tpet\tmoved\nd\tall\t\nz\tall\t\n")
    rows = "a,1,2,yes,\nb,3,4,pet,\nc,5,6,,\nd,7,,,\ne,8,,pet,\nf,9,10,,011\ng,11,12,,"

    result = plan(f"subject,t1,pet,exclude,site\n{rows}", exclusions=listed, exclude_sites=[11])

    assert {p.subject: p.exclude_reason for p in result.people if p.excluded} == {
        "a": "excluded in the sheet",
        "d": "listed in out.tsv",
        "f": "site 011 is in exclude_sites",
    }
    assert [p.subject for p in result.people if p.pet_excluded and not p.excluded] == ["b", "c"]
    assert result.summary().splitlines()[2].split() == ["all", "4", "1", "2", "1"]
    assert "not in the cohort: z" in result.summary()


@pytest.mark.parametrize(
    ("text", "excluded"),
    [("007\nb\n", ["007", "b"]), ("b", ["b"]), ("subject\nb\n", ["b"]), ("\n", [])],
)
def test_a_plain_list_of_exclusions(plan, tmp_path, text, excluded):
    (tmp_path / "out.txt").write_text(text)
    people = plan(CLEAN, exclusions=str(tmp_path / "out.txt")).people
    assert [person.subject for person in people if person.excluded] == excluded


def test_an_exclusion_that_lost_its_zeros_is_not_ignored(plan, tmp_path):
    (tmp_path / "out.txt").write_text("7\n")
    with pytest.raises(InputError, match="lists 7, but the cohort has 007"):
        plan(CLEAN, exclusions=tmp_path / "out.txt")


def test_planning_imports_nothing_heavy(tree):
    tree.t1("999_S_9001")
    tree.pet("999_S_9001", suffix=".dcm", n_files=2)
    code = (
        "import sys; from aemvc.cohort import plan_cohort; plan_cohort(sys.argv[1]);"
        "print(*{'numpy', 'pandas', 'nibabel', 'pydicom'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tree.root]).strip() == b""
