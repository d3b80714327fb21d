"""PyTorch modules as ONNX files, and networks as modules. It is imported only where PyTorch is in use."""

import itertools
import numbers
from typing import Any

import numpy as np
import torch
from torch import nn

from ._errors import InputError, warn
from ._flags import listed
from ._graph import INPUT, Graph
from ._job import File
from ._numbers import Array, array
from ._tracing import tensors_of, trace

_ACTIVATIONS = {
    nn.ReLU: "Relu",
    nn.Tanh: "Tanh",
    nn.Sigmoid: "Sigmoid",
    nn.Identity: "Identity",
    nn.Dropout: "Identity",
}


def from_module(module: nn.Module, input_shape: Any, ranges: int | None, *, quiet: bool) -> File:
    """Return the function of a module in eval mode. `ranges` counts those of the domain, if it has one for each."""
    module = getattr(module, "_orig_mod", module)  # what torch.compile was given
    if isinstance(module, (nn.DataParallel, nn.parallel.DistributedDataParallel)):
        module = module.module
    label = f"the {type(module).__name__}"
    if any(map(nn.parameter.is_lazy, tensors_of(module))):
        raise InputError(f"{label} has lazy layers without weights; call it once first")
    if nn.modules.module._global_forward_hooks or nn.modules.module._global_forward_pre_hooks:
        # They would also run on the wrapper that the exporter puts around the module.
        raise InputError(f"a forward hook on all modules may change {label}; remove it, or put it on its own layers")
    modal = (nn.modules.dropout._DropoutNd, nn.modules.batchnorm._NormBase, nn.RReLU)
    if not quiet and any(part.training and isinstance(part, modal) for part in module.modules()):
        warn(f"{label} is in training mode, and hinge reads it as it is after .eval()")
    if not all(isinstance(size, numbers.Integral) and int(size) > 0 for size in listed(input_shape)):
        raise InputError(f"input_shape is {input_shape!r}, but must hold positive whole numbers, as in (1, 8, 8)")
    shape = None if input_shape is None else tuple(int(size) for size in listed(input_shape))
    layers = _layers(module)
    linear = [layer for layer in layers if type(layer) is nn.Linear]
    is_chain = all(type(layer) is nn.Linear or type(layer) in _ACTIVATIONS for layer in layers)
    if (
        linear
        and is_chain
        and not any(map(_is_altered, module.modules()))
        and shape in (None, (linear[0].in_features,))
    ):
        return _from_chain(layers, linear[0].in_features, label)
    data = trace(module, shape, ranges, label, quiet=quiet)
    return File.holding("model.onnx", data, label)


def _layers(module: nn.Module) -> list[nn.Module]:
    return [layer for part in module for layer in _layers(part)] if type(module) is nn.Sequential else [module]


def _is_altered(module: nn.Module) -> bool:
    return bool(module._forward_hooks or module._forward_pre_hooks or "forward" in vars(module))


def _from_chain(layers: list[nn.Module], width: int, label: str) -> File:
    """Write the most common kind of module without the exporter, which needs the package onnx."""
    graph = Graph(width)
    value = INPUT
    for layer in layers:
        if isinstance(layer, nn.Linear):
            bias = [] if layer.bias is None else [array(layer.bias, "a bias")]
            value = graph.apply("Gemm", value, array(layer.weight, "a weight").T, *bias)
        else:
            value = graph.apply(_ACTIVATIONS[type(layer)], value)
    return graph.file(value, label)


class WithSkip(nn.Module):
    """A chain of layers, plus a linear term straight from the inputs."""

    def __init__(self, layers: nn.Module, skip: nn.Module) -> None:
        super().__init__()
        self.layers = layers
        self.skip = skip

    def forward(self, x: torch.Tensor) -> Any:
        return self.layers(x) + self.skip(x)


def to_module(layers: list[tuple[Array, Array]], skip: Array | None, dtype: str) -> nn.Module:
    if dtype not in ("float32", "float64"):
        raise InputError(f"dtype is {dtype}, but must be float32 or float64")
    parts = list(itertools.chain.from_iterable((_linear(*layer, dtype), nn.ReLU()) for layer in layers))
    chain = nn.Sequential(*parts[:-1])
    return (chain if skip is None else WithSkip(chain, _linear(skip, None, dtype))).eval()


def _linear(weights: Array, bias: Array | None, dtype: str) -> nn.Linear:
    # On the meta device, the layer draws no random numbers for weights that are replaced at once.
    layer = nn.Linear(weights.shape[1], weights.shape[0], bias=bias is not None, device="meta")
    layer.weight = _parameter(weights, dtype)
    if bias is not None:
        layer.bias = _parameter(bias, dtype)
    return layer


def _parameter(values: Array, dtype: str) -> nn.Parameter:
    if np.abs(values).max(initial=0) > np.finfo(dtype).max:
        raise InputError(f"a weight is too large for {dtype}; give dtype='float64'")
    return nn.Parameter(torch.from_numpy(values.astype(dtype)))
