"""CPU time and memory of the learning stage, on a simulated cohort of the paper's shape.

    python benchmarks/learning_speed.py fit | default | paper | large [--out DIR]

Each time is also given as a multiple of one `impute-logistic` fit in the same run, which carries
over to other machines better than seconds do.
"""

import argparse
import resource
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from aemvc import AEMVC
from aemvc.learn.crossval import make_preparation
from aemvc.learn.dataset import Dataset, make_task
from aemvc.learn.diagnosis import supported_tasks, write_diagnosis
from aemvc.learn.experiments import run_paper_part
from aemvc.learn.methods import make_method
from aemvc.learn.model import Model
from aemvc.learn.paper_tables import write_paper_tables
from aemvc.learn.parts import diagnosis_parts, paper_parts
from aemvc.learn.protocol import DEFAULT_METHODS, RIVALS, TASKS, Protocol
from aemvc.learn.results import merge, run_part
from aemvc.learn.views import Views

CLASS_SIZES = {"AD": 85, "MCI": 185, "CN": 90}
PAPER_REPEATS = 30


def simulate(scale: int = 1, pet_share: float = 1.0) -> Dataset:
    """93 features a view, which share six factors and a severity that overlaps between classes."""
    rng = np.random.default_rng(0)
    sizes = scale * np.array(list(CLASS_SIZES.values()))
    count = sizes.sum()
    severity = np.repeat([2.0, 1.0, 0.0], sizes) + 0.7 * rng.normal(size=count)
    factors = rng.normal(size=(count, 6))
    mri, pet = (
        0.4 * factors @ rng.normal(size=(6, 93))
        - np.outer(severity + 0.5 * rng.normal(size=count), 0.8 * rng.random(93) ** 4)
        + rng.normal(size=(count, 93))
        for _ in range(2)
    )
    columns = [f"region_{number}" for number in range(93)]
    return Dataset(
        subjects=np.array([f"simulated{number:04d}" for number in range(count)]),
        views=Views(mri, pet).without_pet(rng.random(count) > pet_share),
        columns=(columns, columns),
        labels=np.repeat(list(CLASS_SIZES), sizes),
        covariates={"age": rng.normal(75, 6, count), "sex": rng.choice(["F", "M"], count)},
    )


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def fit_seconds(people: Dataset, method: str) -> float:
    task = make_task(people, TASKS[0])
    views = make_preparation(Protocol()).fit_transform(task.people, task.y)
    return cpu_seconds(lambda: make_method(method, Protocol(), 0).fit(views, task.y))


def fits(out: Path) -> dict[str, float]:
    people = simulate(pet_share=0.5)
    whole = [cpu_seconds(lambda: AEMVC().fit(list(people.views), people.labels)) for _ in range(9)]
    each = {name: fit_seconds(people, name) for name in (*DEFAULT_METHODS, *RIVALS)}
    return {"AEMVC().fit, median of 9": float(np.median(whole))} | each


def default(out: Path) -> dict[str, float]:
    people, protocol = simulate(pet_share=0.5), Protocol()
    found = []
    seconds = {
        str(part): cpu_seconds(lambda part=part: found.extend(run_part(people, protocol, part)))
        for part in diagnosis_parts(TASKS, protocol)
    }

    def finish() -> None:
        model = Model.fit(people, supported_tasks(people, protocol), protocol, {"simulated": True})
        write_diagnosis(out, people, protocol, merge(found), model)

    seconds["model and tables"] = cpu_seconds(finish)
    return seconds | {"total": sum(seconds.values())}


def paper(out: Path) -> dict[str, float]:
    people, protocol = simulate(), Protocol(repeats=1)
    found = []
    seconds = {
        str(part): cpu_seconds(
            lambda part=part: found.extend(run_paper_part(people, protocol, part))
        )
        for part in paper_parts(TASKS, protocol)
    }
    write_paper_tables(out, people, protocol, merge(found), simulated=True)
    return seconds | {f"{PAPER_REPEATS} times that": PAPER_REPEATS * sum(seconds.values())}


def large(out: Path) -> dict[str, float]:
    people = simulate(scale=10, pet_share=0.5)
    return {name: fit_seconds(people, name) for name in ("impute-logistic", "aemvc", "aemvc-plus")}


def main() -> None:
    cases = {"fit": fits, "default": default, "paper": paper, "large": large}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=cases)
    parser.add_argument("--out", type=Path, default=Path("results/benchmark"))
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    with threadpool_limits(1):
        people = simulate(pet_share=0.5)
        fit_seconds(people, "aemvc")
        print(f"Start-up, paid by every job: {time.process_time():.1f} s")
        unit = np.median([fit_seconds(people, "impute-logistic") for _ in range(5)])
        for name, seconds in cases[args.case](args.out).items():
            print(f"{name:<36} {seconds:9.3f} s {seconds / unit:10.1f} x")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
