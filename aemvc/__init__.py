"""T1 MRI and FDG-PET to regional features and a diagnosis. For research, not clinical use."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aemvc.learn.estimator import AEMVC

__all__ = ["AEMVC"]
__version__ = "0.3.0.dev0"


def __getattr__(name: str) -> type:
    # Every job imports this package, so the estimator and torch load only on request.
    if name == "AEMVC":
        from aemvc.learn.estimator import AEMVC

        return AEMVC
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
