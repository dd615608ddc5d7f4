"""Every method by its name.

A method has `fit(views, y)` and `predict_proba(views)`. It gets z-scored views with NaN rows and
labels 0 to K - 1, chooses its features, weights the classes equally, and answers under equal class
priors.
"""

from sklearn.base import BaseEstimator

from aemvc.learn.blinding import Blinded
from aemvc.learn.classifiers import EmbeddingSVM
from aemvc.learn.embedding import AEMVCKernels, KernelEmbedding
from aemvc.learn.empty_cells import Evened
from aemvc.learn.kcca import LinearCCA
from aemvc.learn.plus import AEMVCPlus
from aemvc.learn.protocol import Protocol
from aemvc.learn.rivals.classic import Concatenation, Filled, KCom, MCIVKernels, ViewKernels
from aemvc.learn.rivals.imvwl import IMVWL
from aemvc.learn.rivals.mdcr import MDcR
from aemvc.learn.selection import Selected
from aemvc.learn.yardsticks import Availability, ImputeLogistic, Majority, OneView

AEMVC_WEIGHTS: dict[str, dict[str, float]] = {
    "aemvc": {},
    "aemvc-no-hsic": {"hsic": 0.0},
    "aemvc-no-graph": {"graph": 0.0},
    "aemvc-no-hsic-no-graph": {"hsic": 0.0, "graph": 0.0},
}


def make_embedding(name: str, protocol: Protocol, seed: int) -> BaseEstimator | None:
    """The representation that a method learns without labels; None if it has none."""
    size = protocol.n_components

    def filled(step: BaseEstimator) -> Filled:
        return Filled(step, fill=protocol.fill, seed=seed)

    match name:
        case _ if name in AEMVC_WEIGHTS:
            kernels = AEMVCKernels(seed=seed).set_params(**AEMVC_WEIGHTS[name])
            return KernelEmbedding(kernels, n_components=size)
        case "mciv":
            return KernelEmbedding(MCIVKernels(), n_components=size)
        case "kcca":
            return KernelEmbedding(filled(ViewKernels()), n_components=size)
        case "feacon":
            return filled(Concatenation())
        case "cca":
            return filled(LinearCCA(n_components=size))
        case "mdcr":
            return filled(MDcR(n_components=size))
        case "dcca" | "dccae":
            from aemvc.learn.rivals.deep import DeepCCA  # torch takes 2 s to load

            options = {"reconstruction": 1.0, "learning_rate": 0.01} if name == "dccae" else {}
            return filled(DeepCCA(n_components=size, seed=seed).set_params(**options))
    return None


def make_method(name: str, protocol: Protocol, seed: int) -> BaseEstimator:
    """Only `availability` can score on who had which scan."""
    match name:
        case "majority":
            return Majority()
        case "availability":
            return Availability()
        case "aemvc-plus":
            return AEMVCPlus(n_features=protocol.n_features, seed=seed)
    return safeguarded(_classifier(name, protocol, seed), protocol.n_features, seed)


def safeguarded(classifier: BaseEstimator, n_features: int, seed: int) -> Blinded:
    """`classifier` on the best features, with no evidence from missing views or empty cells."""
    reads = classifier.view if isinstance(classifier, OneView) else "both"
    selected = Selected(Evened(classifier, seed=seed), k=n_features)
    return Blinded(selected, reads=reads, seed=seed)


def _classifier(name: str, protocol: Protocol, seed: int) -> BaseEstimator:
    if (embedding := make_embedding(name, protocol, seed)) is not None:
        return EmbeddingSVM(embedding)
    return {
        "k-com": KCom(fill=protocol.fill, seed=seed),
        "imvwl": IMVWL(seed=seed),
        "mri-only": OneView(view="mri", seed=seed),
        "pet-only": OneView(view="pet", seed=seed),
        "impute-logistic": ImputeLogistic(seed=seed),
    }[name]
