"""Which session and which scan of a BIDS dataset are taken."""

import pytest

from aemvc.cohort import plan_cohort
from aemvc.errors import InputError
from tests.cohort.bids_tree import scan, write


def session_taken(root, **settings):
    (person,) = plan_cohort(root, **settings).people
    return person.t1.path.parts[-3].removeprefix("ses-")


def add_sessions(root, names):
    for name in names.split():
        scan(root, f"sub-01_ses-{name}_T1w")


@pytest.mark.parametrize(
    "in_order",
    [
        "pre post",
        "PRE POST",
        "test retest",
        "scan rescan",
        "preimp postimp",
        "pretest posttest",
        "mriPre mriPost",
        "before during after",
        "preop postop1 postop2",
        "v1pre v1post v2pre v2post",
        "screening baseline followup followup2 final",
        "sc bl m06 m12",
        "baseline 6months 1year 18months",
        "M000 M006 Y1",
        "00 2 10",
        "wave1 wave2 wave10",
        "t0 t1 t2",
        "fu6wk fu3mo",
        "one two three four",
        "first second",
        "20191231 20200101",
        "31122019 01012020",
        "20Dec2019 03Mar2020",
        "mri3T1 mri3T2",
    ],
)
def test_undated_sessions_are_ordered_by_what_their_names_mean(root, in_order):
    add_sessions(root, in_order)
    names = in_order.split()
    assert (session_taken(root), session_taken(root, visit="latest")) == (names[0], names[-1])


@pytest.mark.parametrize(
    "names",
    ["siemens philips", "A B", "3T 7T", "on off", "v02 m06", "pre1wk pre4wk", "01022020 02012020"],
)
def test_an_order_that_nothing_tells_is_refused(root, names):
    add_sessions(root, names)
    with pytest.raises(InputError, match=r"order of the sessions of sub-01 .*acq_time"):
        plan_cohort(root)


def test_only_the_end_that_is_asked_for_must_be_known(root):
    add_sessions(root, "baseline drug placebo")
    assert session_taken(root) == "baseline"
    with pytest.raises(InputError, match="so the latest is not known"):
        plan_cohort(root, visit="latest")


def test_the_order_is_not_needed_of_what_is_left_out(root, tmp_path):
    add_sessions(root, "3T 7T")
    for tesla in (3, 7):
        write(root, f"ses-{tesla}T_T1w.json", {"MagneticFieldStrength": tesla})
    assert session_taken(root, field_strength=[7]) == "7T"
    assert plan_cohort(root, exclusions=write(tmp_path, "out.txt", "sub-01")).people[0].excluded


@pytest.mark.parametrize(
    "table",
    [
        "session_id,acq_time\nses-pre,2021-01-01\nses-post,2020-01-01",
        "session_id,acq_time\nses-pre,2020-01-01T14:00:00\nses-post,2020-01-01T09:30:00",
        "session_id,age\nses-pre,71.5\nses-post,70",
    ],
)
def test_dates_times_and_ages_overrule_names(root, table):
    add_sessions(root, "pre post")
    write(root, "sub-01/sub-01_sessions.tsv", table)
    assert session_taken(root) == "post"


def test_one_undated_session_does_not_undo_the_dates_of_the_others(root):
    add_sessions(root, "1 2 3")
    write(root, "sub-01/sub-01_sessions.tsv", "session_id,date\n1,2021-01-01\n2,2020-01-01\n3,n/a")
    assert session_taken(root) == "2"


def test_two_sessions_of_one_day_are_a_tie(root):
    add_sessions(root, "siemens philips")
    rows = "session_id,date\nsiemens,2020-01-01\nphilips,2020-01-01"
    write(root, "sub-01/sub-01_sessions.tsv", rows)
    assert "A tie between scans" in plan_cohort(root).summary()


def test_a_follow_up_alone_does_not_get_the_screening_diagnosis(root):
    add_sessions(root, "followup")
    write(root, "participants.tsv", "participant_id,diagnosis_sc\nsub-01,CN")
    assert plan_cohort(root).people[0].diagnosis is None


@pytest.mark.parametrize(
    ("best", "others"),
    [
        ("acq-uni", "acq-inv1 acq-inv2"),
        ("acq-mp2rageUNI", "acq-mp2rageINV1 inv-2"),
        ("acq-zmprage", "acq-mp2rage"),
        ("rec-rms", "echo-1 echo-2"),
        ("acq-multiecho_rec-RMS", "acq-multiecho_echo-1"),
        ("acq-mprage_run-1", "acq-cspine bp-neck acq-localizer"),
        ("acq-headneck", "acq-Cspine"),
        ("task-still", "task-nodding"),
        ("acq-standard", "acq-headmotion1 acq-headmotion2"),
        ("acq-nomotion", "acq-motion"),
        ("space-anat", "space-MNI152Lin"),
        ("rec-norm", "desc-brain rec-ND"),
        ("acq-pregad", "acq-postgad"),
        ("acq-tfl", "acq-2D acq-lowres acq-hipposlab acq-CS"),
        ("run-2", "run-10 acq-a_run-2 part-phase"),
    ],
)
def test_the_suitable_t1_is_taken_and_that_is_no_tie(root, best, others):
    t1 = scan(root, f"sub-01_{best}_T1w")
    losers = {scan(root, f"sub-01_{name}_T1w") for name in others.split()}
    plan = plan_cohort(root)
    assert (plan.people[0].t1.path, {entry.path for entry in plan.skipped}) == (t1, losers)
    assert "A tie" not in plan.summary()


def test_the_sidecar_tells_runs_apart(root):
    scan(root, "sub-01_run-1_T1w")
    write(root, "sub-01/anat/sub-01_run-1_T1w.json", {"BodyPartExamined": "CSPINE"})
    brain = scan(root, "sub-01_run-2_T1w")
    assert plan_cohort(root).people[0].t1.path == brain


def test_a_portable_scanner_is_not_preferred_for_its_lower_field(root):
    for name, tesla in (("a", 0.064), ("b", 3)):
        scan(root, f"sub-01_acq-{name}_T1w")
        write(root, f"acq-{name}_T1w.json", {"MagneticFieldStrength": tesla})
    assert plan_cohort(root).people[0].field_strength == 3


@pytest.mark.parametrize(
    "names",
    [
        ("acq-a_T1w", "acq-b_T1w"),
        ("acq-a_T1w", "acq-b_rec-x_T1w"),
        ("trc-FDG_rec-fbp_pet", "trc-FDG_rec-osem_pet", "T1w"),
    ],
)
def test_a_true_tie_is_announced(root, names):
    first, *_ = (scan(root, f"sub-01_{name}") for name in names)
    assert f"settled by name or id, for sub-01 ({first.name})" in plan_cohort(root).summary()


@pytest.mark.parametrize("worse", ["rec-nacstat", "rec-NAC", "rec-NoAC", "acq-early", "space-MNI"])
def test_the_suitable_pet_is_taken(root, worse):
    scan(root, "sub-01_T1w")
    scan(root, f"sub-01_trc-FDG_{worse}_pet")
    pet = scan(root, "sub-01_trc-FDG_task-rest_rec-osemCTAC_pet")
    assert plan_cohort(root).people[0].pet.path == pet


def test_an_mp2rage_is_named_and_taken_only_for_want_of_a_t1w(root):
    for name in ("inv-1_MP2RAGE", "inv-2_MP2RAGE"):
        scan(root, f"sub-01_{name}")
    with pytest.raises(InputError, match="2 x an inversion image of an MP2RAGE"):
        plan_cohort(root)
    uniform = scan(root, "sub-01_UNIT1")
    plan = plan_cohort(root)
    assert plan.people[0].t1.path == uniform
    assert "the best T1 is an MP2RAGE: sub-01" in plan.summary()
    usual = scan(root, "sub-01_acq-mprage_T1w")
    assert plan_cohort(root).people[0].t1.path == usual


@pytest.mark.parametrize("tracer", ["2-deoxy-2-[18F]fluoro-D-glucose", "unknown", "18F", "n/a"])
def test_a_sidecar_that_does_not_contradict_fdg(root, tracer):
    scan(root, "sub-01_T1w")
    pet = scan(root, "sub-01_trc-FDG_pet")
    write(root, "pet.json", {"TracerName": tracer})
    assert plan_cohort(root).people[0].pet.path == pet


@pytest.mark.parametrize("folder", ["", "sub-01/", "sub-01/ses-1/"])
def test_a_sidecar_further_up_may_have_all_the_entities(root, folder):
    scan(root, "sub-01_ses-1_T1w")
    pet = scan(root, "sub-01_ses-1_pet")
    sidecar = write(root, f"{folder}sub-01_ses-1_pet.json", {"TracerName": "FDG"})
    assert plan_cohort(root).people[0].pet.files() == [pet, sidecar]


def test_clinicas_two_smoothed_levels(root):
    for subject, level in (("01", "coregiso8"), ("02", "coregiso6")):
        scan(root, f"sub-{subject}_T1w")
        scan(root, f"sub-{subject}_trc-18FFDG_rec-{level}_pet")
    assert [person.pet_smoothing_mm for person in plan_cohort(root).people] == [0, 5.29]
