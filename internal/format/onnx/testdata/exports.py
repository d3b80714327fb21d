"""Exports piecewise-linear models into the working folder, with PyTorch's two exporters and with skl2onnx."""

import warnings

import numpy as np
import skl2onnx
import torch
import torch.nn.functional as F
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from sklearn import (
    compose,
    cross_decomposition,
    decomposition,
    ensemble,
    feature_selection,
    impute,
    linear_model,
    multioutput,
    neural_network,
    pipeline,
    preprocessing,
    svm,
)
from torch import nn
from torch.nn.utils import parametrizations

warnings.simplefilter("ignore")
torch.manual_seed(1)
INF = float("inf")


class Around(nn.Module):
    """Runs f on the six results of a dense layer, with w as a 6 x 6 parameter."""

    def __init__(self, f):
        super().__init__()
        self.f, self.first, self.w = f, nn.Linear(2, 6), nn.Parameter(torch.randn(6, 6))

    def forward(self, x):
        return self.f(self.first(x), self.w)


def assign(h, w):
    y = h.clone()
    y[:, 1:3] = y[:, 3:5].relu()
    y[:, 0] += 1
    return y


def image(h):
    return h.reshape(-1, 1, 2, 3)


ACTIVATIONS = {
    "softshrink": lambda h, w: F.softshrink(h, 0.3),
    "soft_threshold": lambda h, w: h.sign() * (h.abs() - 0.2).clamp(min=0),
    "threshold": lambda h, w: F.threshold(h, 0.0, 0.0) + torch.where(h > 0.25, h, 0.25),
    "masks": lambda h, w: (h > 0) * h + (h <= 0).float() * 0.1 * h,
    "dead_zone": lambda h, w: torch.where((h > -0.5) & (h < 0.5), torch.zeros_like(h), h - 0.5 * h.sign()),
    "masked_fill": lambda h, w: h.masked_fill(~(h >= 0), 0.0),
    "saturation": lambda h, w: torch.where(h > 0.5, 0.5, torch.where(h < -0.5, -0.5, h)),
    "copysign": lambda h, w: torch.where(h < 0, -h.abs().clamp(max=0.5), h.abs().clamp(max=0.5)),
    "nan_to_num": lambda h, w: torch.nan_to_num(h),
    "hard": lambda h, w: F.hardtanh(h) + F.relu6(h) + F.hardsigmoid(h) + F.prelu(h, w[0]) + F.leaky_relu(h),
    "open_bounds": lambda h, w: torch.clamp(h, torch.tensor([0, -INF] * 3), torch.tensor([INF, 0.1] * 3)),
    "masked_max": lambda h, w: h.masked_fill(w[0] > w[0].min(), -INF).amax(1),
    "extrema": lambda h, w: h.max(1).values - h.min() + h.amin(-1) + h.view(-1, 3, 2).max(2)[0].sum(1),
    "norms": lambda h, w: h.norm(p=1, dim=1) + torch.linalg.vector_norm(h, INF, dim=1) + (h - w[:1]).abs().mean(),
    "sort": lambda h, w: h.view(-1, 2, 3).sort(-1).values.flatten(1) @ w + h.topk(2).values.sum(1, keepdim=True),
    "dueling": lambda h, w: h[:, :1] + h[:, 1:].relu() - h[:, 1:].relu().mean(1, keepdim=True),
    "parts": lambda h, w: torch.stack([torch.maximum(*h.chunk(2, 1)), h.split([1, 3, 2], 1)[1]], 1) + h.unbind(1)[2][:, None, None],
    "moves": lambda h, w: h.flip(1) + h.roll(2, 1) + h[:, :2].repeat(1, 3) + h[:, ::2].repeat_interleave(2, 1),
    "indexing": lambda h, w: h[:, [4, 0, 2]] + h.gather(1, torch.tensor([[1, 1, 5]])) + h.narrow(1, 2, 3).cumsum(1),
    "assign": assign,
    "squeeze": lambda h, w: h[:, None, :1].expand(-1, 3, -1).squeeze(-1).relu(),
    "einsum": lambda h, w: torch.einsum("bi,oi->bo", h, w) + torch.einsum("...ij,jk", h.view(-1, 3, 2), w[:2, :2]).flatten(1),
    "pads": lambda h, w: sum(F.pad(image(h), (1, 2, 1, 0), mode) for mode in ["constant", "reflect", "replicate", "circular"]),
    "pools": lambda h, w: F.avg_pool2d(image(h), 2, 1, 1) + F.max_pool2d(image(h), 2, 1, 1) + F.adaptive_avg_pool2d(image(h), 1),
    "ceil_pool": lambda h, w: F.avg_pool1d(h[:, None], 3, 2, 1, ceil_mode=True) + F.max_pool1d(h[:, None], 3, 2, 1, ceil_mode=True),
    "upsample": lambda h, w: F.interpolate(image(h), scale_factor=2) + F.interpolate(image(h), (4, 6), mode="bilinear"),
    "shuffle": lambda h, w: F.pixel_shuffle(F.conv_transpose2d(image(h), w[:4, :4].reshape(1, 4, 2, 2), stride=2), 2),
    "monotone": lambda h, w: h.relu() @ (F.softplus(w) + w.exp() + w.sigmoid() + w.tanh() + w**2 + w.softmax(1)),
    "lipschitz": lambda h, w: h @ (F.normalize(w) / w.abs().sum(1).max().sqrt() + w.tril() + torch.eye(6) * w.std()),
    "rounded": lambda h, w: h @ ((w + w).round() + w.floor() + torch.where(w.abs() > 0.5, w.sign(), 0.0)),
    "sizes": lambda h, w: h / h.shape[1] ** 0.5 + torch.arange(h.shape[1]) + h.new_ones(h.shape) * (h.numel() % 4),
}


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = nn.RNN(1, 2, nonlinearity="relu", batch_first=True, bidirectional=True)

    def forward(self, x):
        return self.rnn(x[:, :, None])[0][:, -1]


class QuantisedWeights(nn.Linear):
    def forward(self, x):
        scales, zeros = torch.tensor([0.01, 0.02, 0.005]), torch.zeros(3, dtype=torch.int32)
        return F.linear(x, torch.fake_quantize_per_channel_affine(self.weight, scales, zeros, 0, -128, 127), self.bias)


def normed():
    return nn.Sequential(
        parametrizations.weight_norm(nn.Linear(2, 4)), nn.BatchNorm1d(4), nn.ReLU(), nn.Dropout(),
        nn.Linear(4, 2),
    )


def export(name, model, dynamo, **options):
    if dynamo:
        options.update(dynamic_shapes=[{0: torch.export.Dim.AUTO}], external_data=False, verbose=False)
    else:
        options.update(input_names=["x"], dynamic_axes={"x": [0]})
    path = f"{'dynamo' if dynamo else 'script'}_{name}.onnx"
    torch.onnx.export(model.eval(), (torch.randn(1, 2),), path, dynamo=dynamo, **options)


def export_torch():
    for dynamo in [False, True]:
        for name, f in ACTIVATIONS.items():
            export(name, Around(f), dynamo)
        export("normed", normed(), dynamo)
        export("recurrent", Recurrent(), dynamo)
    export("quantised", nn.Sequential(QuantisedWeights(2, 3), nn.ReLU()), False)
    export("functions", nn.Sequential(nn.Linear(2, 3), nn.Softshrink(), nn.Linear(3, 1)), False,
           export_modules_as_functions=True)
    for opset in [9, 11, 13]:
        for name in ["softshrink", "extrema", "parts", "dueling"]:
            export(f"{name}_{opset}", Around(ACTIVATIONS[name]), False, opset_version=opset)
    for name in ["parts", "sizes", "softshrink", "assign"]:
        export(f"{name}_unoptimised", Around(ACTIVATIONS[name]), True, optimize=False)


def export_sklearn():
    random = np.random.default_rng(1)
    x = random.normal(size=(60, 3)).astype("float32")
    y = np.abs(x) @ random.normal(size=(3, 2))
    chain, scale = pipeline.make_pipeline, preprocessing
    mlp = lambda: neural_network.MLPRegressor(hidden_layer_sizes=(4, 3), max_iter=20, random_state=1)
    columns = compose.make_column_transformer(
        (chain(impute.SimpleImputer(), scale.StandardScaler()), [0, 2]), (scale.MaxAbsScaler(), slice(1, 2)),
        remainder="passthrough")
    models = {
        "columns": chain(columns, mlp()),
        "scalers": chain(scale.RobustScaler(), scale.MinMaxScaler(clip=True), linear_model.Ridge()),
        "pca": chain(decomposition.PCA(2, whiten=True), linear_model.Lasso(0.01)),
        "union": chain(pipeline.make_union(decomposition.TruncatedSVD(2), feature_selection.VarianceThreshold()), mlp()),
        "pls": cross_decomposition.PLSRegression(2),
        "svr": multioutput.MultiOutputRegressor(svm.SVR(kernel="linear")),
        "linear_svr": multioutput.MultiOutputRegressor(svm.LinearSVR()),
        "bayes": multioutput.MultiOutputRegressor(linear_model.BayesianRidge()),
        "voting": multioutput.MultiOutputRegressor(ensemble.VotingRegressor([("a", mlp()), ("b", linear_model.Ridge())])),
        "bagging": multioutput.MultiOutputRegressor(ensemble.BaggingRegressor(linear_model.Ridge(), 3, random_state=1)),
    }
    for name, model in models.items():
        model.fit(x, y)
        for dtype in ["float32"] + ["float64"] * (name in ["scalers", "pca", "union"]):
            with open(f"sklearn_{name}_{dtype}.onnx", "wb") as file:
                file.write(skl2onnx.to_onnx(model, x[:1].astype(dtype)).SerializeToString())


def export_packed():
    export("wide", nn.Sequential(nn.Linear(2, 40, False), nn.ReLU(), nn.Linear(40, 2, False)), False)
    for symmetric in [False, True]:
        quantiser = MatMulNBitsQuantizer("script_wide.onnx", block_size=16, is_symmetric=symmetric)
        quantiser.process()
        quantiser.model.save_model_to_file(f"packed_{symmetric}.onnx")


export_torch()
export_sklearn()
export_packed()
