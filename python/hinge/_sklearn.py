"""scikit-learn's multi-layer perceptrons, and the steps of a pipeline around them, as a graph."""

from typing import Any

import numpy as np

from ._errors import InputError, warn
from ._graph import INPUT, Graph
from ._source import Source

_ACTIVATIONS = {"identity": "Identity", "relu": "Relu", "tanh": "Tanh", "logistic": "Sigmoid", "exp": "Exp"}


def from_estimator(estimator: Any, *, quiet: bool) -> Source:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    label = f"the {type(estimator).__name__}"
    try:
        check_is_fitted(estimator)
    except NotFittedError as error:
        raise InputError(f"{label} is not fitted; call its fit first") from error
    first = estimator
    while _kind(first) == "Pipeline":
        first = next((step for _, step in first.steps if step not in (None, "passthrough")), None)
    if not hasattr(first, "n_features_in_"):
        raise _unreadable(first)
    reader = _Reader(first.n_features_in_)
    file = reader.graph.file(reader.step(estimator, INPUT), label)
    if reader.classifies and not quiet:
        warn("the outputs of an MLPClassifier are its logits, before the logistic function or softmax")
    names = [str(name) for name in getattr(first, "feature_names_in_", [])]
    return Source(file, {"input_name": names} if names else {}, tuple(names))


def _kind(step: Any) -> str:
    """Return the name of a class of scikit-learn. A subclass may compute anything, so it has none."""
    return type(step).__name__ if type(step).__module__.startswith("sklearn.") else ""


def _unreadable(step: Any) -> InputError:
    return InputError(
        f"hinge cannot read this {type(step).__name__}; it reads MLPRegressor and MLPClassifier, after StandardScaler, "
        "MinMaxScaler, MaxAbsScaler, RobustScaler, PCA or SimpleImputer, in a Pipeline or a ColumnTransformer"
    )


class _Reader:
    def __init__(self, width: int) -> None:
        self.graph = Graph(width)
        self.classifies = False

    def step(self, step: Any, value: str) -> str:
        """Add what a step does to a value, and return the result."""
        match _kind(step):
            case _ if step in (None, "passthrough"):
                return value
            case "FunctionTransformer" if step.func is None:
                return value
            case "Pipeline":
                for _, inner in step.steps:
                    value = self.step(inner, value)
                return value
            case "GridSearchCV" | "RandomizedSearchCV" if hasattr(step, "best_estimator_"):
                return self.step(step.best_estimator_, value)
            case "MLPRegressor" | "MLPClassifier":
                return self._perceptron(step, value)
            case "ColumnTransformer":
                return self._side_by_side(step, value)
            case "TransformedTargetRegressor":
                return self._unscale(step.transformer_, self.step(step.regressor_, value))
            case "SimpleImputer" if _fills_only_nan(step):
                return value
            case "PCA":
                return self._project(step, value)
        for operator, constant in _scaling(step):
            value = self.graph.apply(operator, value, constant)
        if getattr(step, "clip", False):
            value = self.graph.apply("Clip", value, *getattr(step, "feature_range", (-1, 1)))
        return value

    def _perceptron(self, mlp: Any, value: str) -> str:
        for index, (weights, biases) in enumerate(zip(mlp.coefs_, mlp.intercepts_, strict=True)):
            if index > 0:
                value = self.graph.apply(_ACTIVATIONS[mlp.activation], value)
            value = self.graph.apply("Gemm", value, weights, biases)
        if _kind(mlp) == "MLPClassifier":
            self.classifies = True
            return value
        return self.graph.apply(_ACTIVATIONS[mlp.out_activation_], value)

    def _project(self, pca: Any, value: str) -> str:
        value = self.graph.apply("MatMul", self.graph.apply("Sub", value, pca.mean_), pca.components_.T)
        if not pca.whiten:
            return value
        scale = np.sqrt(pca.explained_variance_)  # the very floats that its transform divides by
        return self.graph.apply("Div", value, np.maximum(scale, np.finfo(scale.dtype).eps))

    def _side_by_side(self, columns: Any, value: str) -> str:
        parts = []
        for name, step, _ in columns.transformers_:
            chosen = columns._transformer_to_input_indices[name]
            if step != "drop" and len(chosen) > 0:
                part = self.step(step, self.graph.gather(value, chosen))
                parts.append(self.graph.apply("Mul", part, (columns.transformer_weights or {}).get(name, 1)))
        return self.graph.apply("Concat", *parts, axis=1)

    def _unscale(self, scaler: Any, value: str) -> str:
        if _kind(scaler) == "FunctionTransformer" and scaler.inverse_func is None:
            return value
        opposite = {"Add": "Sub", "Sub": "Add", "Mul": "Div", "Div": "Mul"}
        for operator, constant in reversed(_scaling(scaler)):
            value = self.graph.apply(opposite[operator], value, constant)
        return value


def _fills_only_nan(imputer: Any) -> bool:
    """Report whether an imputer leaves real numbers as they are, and neither adds nor drops a column."""
    fills_nan = isinstance(imputer.missing_values, float) and np.isnan(imputer.missing_values)
    return bool(
        fills_nan and len(imputer.get_feature_names_out()) == imputer.n_features_in_ and not imputer.add_indicator
    )


def _scaling(scaler: Any) -> list[tuple[str, Any]]:
    """Return the operators that a scaler applies, in order, each with its constant."""
    match _kind(scaler):
        case "StandardScaler":
            steps = [("Sub", scaler.mean_, scaler.with_mean), ("Div", scaler.scale_, scaler.with_std)]
        case "RobustScaler":
            steps = [("Sub", scaler.center_, scaler.with_centering), ("Div", scaler.scale_, scaler.with_scaling)]
        case "MinMaxScaler":
            steps = [("Mul", scaler.scale_, True), ("Add", scaler.min_, True)]
        case "MaxAbsScaler":
            steps = [("Div", scaler.scale_, True)]
        case _:
            raise _unreadable(scaler)
    return [(operator, constant) for operator, constant, applies in steps if applies]
