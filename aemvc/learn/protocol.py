"""The settings of an evaluation. Nothing heavy is imported here: rule files read it."""

from dataclasses import dataclass, fields
from typing import Any, Self

from aemvc.errors import InputError

TASKS = ("AD/MCI/CN", "AD/CN", "MCI/CN", "AD/MCI")
COVARIATES = ("age", "sex", "site", "field_strength")
RIVALS = ("feacon", "cca", "kcca", "dcca", "dccae", "mdcr", "mciv", "k-com", "imvwl")
YARDSTICKS = ("majority", "availability", "mri-only", "impute-logistic")
VARIANTS = ("pet-only", "aemvc-no-hsic", "aemvc-no-graph", "aemvc-no-hsic-no-graph")
DEFAULT_METHODS = ("aemvc", "aemvc-plus", *YARDSTICKS)
METHODS = (*DEFAULT_METHODS, *RIVALS, *VARIANTS)

CHOICES = {
    "methods": METHODS,
    "fill": ("random", "mean"),
    "adjust": ("age", "sex"),
    "harmonize": ("site", "field_strength"),
    "validation": ("stratified", "site"),
}
RANGES = {
    "n_features": (1, 100_000),
    "n_components": (2, 1000),
    "folds": (2, 1000),
    "repeats": (1, 1000),
    "seed": (0, 2**32 - 1),
    "missing_rate": (0, 1),
    "permutations": (0, 100_000),
}


@dataclass(frozen=True)
class Protocol:
    """What is compared, and how. `config.yaml` explains each field."""

    methods: tuple[str, ...] = DEFAULT_METHODS
    n_features: int = 40
    n_components: int = 40
    folds: int = 10
    repeats: int = 5
    seed: int = 0
    missing_rate: float = 0.0
    fill: str = "random"
    permutations: int = 0
    adjust: tuple[str, ...] = ()
    harmonize: str | None = None
    validation: str = "stratified"

    def covariates_needed(self) -> list[tuple[str, str, bool]]:
        """Each setting, the covariate that it needs, and whether only of people with a label."""
        needs = [("adjust", name, False) for name in self.adjust]
        needs += [("harmonize", self.harmonize, False)] if self.harmonize else []
        return needs + ([("validation", "site", True)] if self.validation == "site" else [])

    def __post_init__(self) -> None:
        for name in ("methods", "adjust"):
            object.__setattr__(self, name, tuple(dict.fromkeys(getattr(self, name))))
        if not self.methods:
            raise InputError(f"methods is empty. Choose from {', '.join(METHODS)}.")
        for name, allowed in CHOICES.items():
            value = getattr(self, name)
            for choice in value if isinstance(value, tuple) else [value]:
                if choice is not None and choice not in allowed:
                    raise InputError(f"{name}: {choice!r} is not one of {', '.join(allowed)}.")
        for name, (low, high) in RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(
                    f"{name} must lie from {low} to {high}, not {getattr(self, name)}."
                )

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Self:
        """From a mapping that may hold other keys too."""
        names = settings.keys() & {field.name for field in fields(cls)}
        return cls(**{name: settings[name] for name in names})
