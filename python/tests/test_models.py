"""Models of PyTorch, scikit-learn and ONNX go in and come out, and their own runtimes are the judges."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import torch
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from torch import nn

import hinge

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

POINTS = np.random.default_rng(0).normal(1, 3, size=(40, 3))
TARGET = np.abs(POINTS).sum(axis=1)


class Custom(nn.Module):
    """A module whose layers are declared in another order than they run."""

    def __init__(self, step: Callable[..., torch.Tensor]) -> None:
        super().__init__()
        self.last = nn.Linear(20, 2)
        self.first = nn.Linear(3, 20)
        self.step = step

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        assert x.shape[0] > 0
        return self.last(self.step(self.first(x)))


def around(*middle: nn.Module) -> nn.Module:
    return nn.Sequential(nn.Linear(3, 4), *middle, nn.Linear(4, 2, bias=False))


def hooked() -> nn.Module:
    module = around(nn.ReLU())
    module[0].register_forward_hook(lambda _, __, y: 3 * y)
    return module


def assigning(h: torch.Tensor) -> torch.Tensor:
    h[:, :2] *= 3
    h[:, 5] = 1
    return h.relu_()


def through_a_view(h: torch.Tensor) -> torch.Tensor:
    h.view(-1).relu_()
    return h


MODULES = {
    "assigning": lambda: Custom(assigning),
    "wrapped": lambda: nn.DataParallel(around(nn.Threshold(0.1, 0.1))),
    "linear": lambda: nn.Linear(3, 1),
    "chain": lambda: around(nn.Sequential(nn.ReLU(), nn.Dropout())),
    "leaky": lambda: around(nn.LeakyReLU(0.1, inplace=True)),
    "clamps": lambda: nn.Sequential(nn.Flatten(), around(nn.PReLU(), nn.Hardtanh(-0.1, 0.7), nn.Hardsigmoid())),
    "hook": hooked,
    "residual": lambda: Custom(lambda h: h + 0.1 * torch.relu(h)),
    "where": lambda: Custom(lambda h: torch.where(h > 0, h, h / 3).clamp(max=0.3)),
}


@pytest.mark.parametrize("make", MODULES.values(), ids=MODULES)
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.float64, 1e-13)])
def test_modules(make: Callable[[], nn.Module], dtype: torch.dtype, tolerance: float) -> None:
    torch.manual_seed(0)
    module = make().to(dtype).eval()
    points = torch.tensor(POINTS, dtype=dtype)
    assert np.abs(hinge.compile(module)(points) - module(points).detach().numpy()).max() < tolerance


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_weights_come_back_unrounded(dtype: torch.dtype) -> None:
    module = around(nn.ReLU()).double().apply(lambda part: getattr(part, "reset_parameters", int)()).to(dtype)
    net = hinge.compile(module)
    assert np.array_equal(net.layers[0][0], module[0].weight.detach().double().numpy())
    state = torch.get_rng_state()
    assert hinge.verify(module, net.to_torch(torch.float64)).verdict == "equal"
    assert torch.equal(state, torch.get_rng_state())


def test_a_module_in_training_is_read_in_eval_mode_and_left_as_it_was() -> None:
    module = around(nn.BatchNorm1d(4), nn.Dropout(), nn.ReLU()).double()
    points = torch.tensor(POINTS)
    module(points)
    module[2].eval()
    before = [part.training for part in module.modules()], module[1].running_mean.tolist()
    with pytest.warns(hinge.HingeWarning) as caught:
        f = hinge.read(module)
    assert "training mode" in str(caught[0].message)
    assert ([part.training for part in module.modules()], module[1].running_mean.tolist()) == before
    assert np.allclose(f(points, quiet=True), module.eval()(points).detach(), rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    "step",
    [lambda h: h if h.sum() > 0 else -h, lambda h: h * h.max().item(), lambda h: h.data, torch.tensor, through_a_view],
)
def test_a_trace_that_would_be_another_function_is_refused(step: Callable[..., torch.Tensor]) -> None:
    with pytest.raises(hinge.InputError, match="a trace would"):
        hinge.read(Custom(step))


def test_a_hook_on_all_modules_is_refused() -> None:
    hook = nn.modules.module.register_module_forward_hook(lambda _, __, y: y + 1)
    with hook, pytest.raises(hinge.InputError, match="hook on all modules"):
        hinge.read(around(nn.ReLU()))


def test_a_module_with_chance_or_state_is_refused_and_left_as_it_was() -> None:
    rng = np.random.default_rng(0)
    counting = Custom(lambda h: h + counting.calls.add_(1))
    counting.register_buffer("calls", torch.zeros(1))
    for module in (Custom(lambda h: h * rng.random()), counting):
        with pytest.raises(hinge.InputError, match="different outputs for the same input"):
            hinge.read(module)
    assert counting.calls == 0


def test_a_module_that_mixes_its_batch_is_reported() -> None:
    torch.manual_seed(0)
    with pytest.warns(hinge.HingeWarning, match="batch of one"):
        hinge.read(Custom(lambda h: h.sum(0, keepdim=True) + h))


def test_a_constant_that_the_exporter_rounds_is_reported() -> None:
    with pytest.warns(hinge.HingeWarning, match="rounded to float32"):
        hinge.read(Custom(lambda h: torch.add(h, 1.0, alpha=0.1)).double())


def test_the_shape_of_the_input() -> None:
    convolution = nn.Sequential(nn.Conv2d(1, 2, 2), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten())
    images = torch.rand(5, 1, 3, 3)
    assert np.allclose(hinge.eval(convolution, images.flatten(1), input_shape=(1, 3, 3)), convolution(images).detach())
    assert hinge.pieces(nn.ReLU(), domain=[(-1, 1)] * 3).cells == 8
    for module in (convolution, nn.ReLU()):
        with pytest.raises(hinge.InputError, match="input_shape"):
            hinge.read(module)
    with pytest.raises(hinge.InputError, match="positive whole numbers"):
        hinge.read(convolution, input_shape=(-1, 3, 3))


@pytest.mark.parametrize("skip_connection", [False, True])
def test_networks_come_out(skip_connection: bool) -> None:
    f = hinge.formula("max(x, y/4, z) + x")
    net = hinge.compile(f, skip_connection=skip_connection, quiet=True)
    points = POINTS.astype(np.float32)
    model = net.to_onnx()
    onnx.checker.check_model(model)
    (values,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"input": points})
    assert np.allclose(values, f(points), atol=1e-5)
    assert np.allclose(net.to_torch()(torch.from_numpy(points)).detach(), f(points), atol=1e-5)
    assert hinge.verify(model, f)
    assert hinge.verify(net.to_torch(), model)


def test_weights_in_a_second_file_come_along() -> None:
    f = hinge.formula("max(x, y)")
    onnx.save(hinge.compile(f).to_onnx(), "f.onnx", save_as_external_data=True, location="f.data", size_threshold=0)
    read = hinge.read("f.onnx")
    Path("f.data").unlink()
    assert hinge.verify(read, f)


def mlp(**options: Any) -> MLPRegressor:
    return MLPRegressor(hidden_layer_sizes=(5, 4), max_iter=3, random_state=0, **options)


@pytest.mark.parametrize(
    "step",
    [
        "passthrough",
        preprocessing.StandardScaler(),
        preprocessing.StandardScaler(with_mean=False),
        preprocessing.StandardScaler(with_std=False),
        preprocessing.MinMaxScaler((-1, 2)),
        preprocessing.MinMaxScaler((-1, 2), clip=True),
        preprocessing.MaxAbsScaler(),
        preprocessing.MaxAbsScaler(clip=True),
        preprocessing.RobustScaler(unit_variance=True),
        preprocessing.RobustScaler(with_centering=False, with_scaling=False),
        make_pipeline(SimpleImputer(), PCA(2)),
        PCA(2, whiten=True),
        ColumnTransformer([("s", preprocessing.StandardScaler(), [2]), ("d", "drop", [1])], remainder="passthrough"),
    ],
    ids=str,
)
def test_pipelines(step: Any) -> None:
    model = make_pipeline(step, mlp()).fit(POINTS, TARGET)
    net = hinge.compile(model)
    assert np.abs(net(3 * POINTS).ravel() - model.predict(3 * POINTS)).max() < 1e-12
    assert getattr(step, "clip", False) or net.widths == [5, 4]


def test_smooth_models() -> None:
    torch.manual_seed(0)
    x = np.linspace(-2, 2, 201)[:, None]
    for activation in (nn.Tanh(), nn.GELU()):
        module = nn.Sequential(nn.Linear(1, 4), activation, nn.Linear(4, 1)).double()
        net = hinge.compile(module, domain=(-2, 2), max_error=1e-3)
        assert np.abs(net(x) - module(torch.tensor(x)).detach().numpy()).max() <= 1e-3
    for model in (mlp(activation="tanh"), mlp(activation="logistic", loss="poisson")):
        model.fit(x, x.ravel() ** 2)
        net = hinge.compile(model, domain=(-2, 2), max_error=1e-3)
        assert np.abs(net(x.ravel()) - model.predict(x)).max() <= 1e-3


def test_a_scaler_is_not_rounded() -> None:
    model = make_pipeline(preprocessing.StandardScaler(), mlp()).fit(POINTS, TARGET)
    weight = hinge.compile(model).exact_layers[0][0][1, 2]
    assert weight == Fraction(model[1].coefs_[0][2, 1]) / Fraction(model[0].scale_[2])


def test_scaled_targets_and_names() -> None:
    frame = pd.DataFrame(POINTS, columns=["a, b", "-c", "d"])
    model = TransformedTargetRegressor(mlp(), transformer=preprocessing.MinMaxScaler()).fit(frame, TARGET)
    f = hinge.read(model)
    assert f.inputs == list(frame.columns)
    assert np.abs(f(frame.iloc[:, ::-1]).ravel() - model.predict(frame)).max() < 1e-12


@pytest.mark.parametrize("classes", [2, 3])
def test_a_classifier_gives_its_logits(classes: int) -> None:
    model = MLPClassifier((4,), max_iter=3, random_state=0).fit(POINTS, np.arange(len(POINTS)) % classes)
    with pytest.warns(hinge.HingeWarning, match="logits"):
        logits = hinge.eval(model, POINTS)
    odds = np.exp(logits if classes > 2 else np.column_stack([np.zeros(len(POINTS)), logits]))
    assert np.allclose(odds / odds.sum(axis=1, keepdims=True), model.predict_proba(POINTS))


def test_other_estimators_are_refused() -> None:
    with pytest.raises(hinge.InputError, match="not fitted"):
        hinge.compile(mlp())
    with pytest.raises(hinge.InputError, match="cannot read this Normalizer"):
        hinge.compile(make_pipeline(preprocessing.Normalizer(), mlp()).fit(POINTS, TARGET))


def test_every_command_takes_a_model() -> None:
    for model in (around(nn.ReLU()), mlp().fit(POINTS, TARGET), hinge.compile(around(nn.ReLU())).to_onnx()):
        top = hinge.inspect(model, domain=(-1, 1)).outputs[0].max
        assert hinge.prove(model, claim=f"y1 <= {top}", domain=(-1, 1))
        assert not hinge.prove(model, claim=f"y1 < {top}", domain=(-1, 1))
        assert hinge.pieces(model, count=True).cells > 1
        assert hinge.verify(model, model)
