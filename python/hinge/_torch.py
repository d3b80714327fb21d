"""PyTorch modules as ONNX files, and networks as modules. It is imported only where PyTorch is in use."""

import contextlib
import importlib.util
import io
import itertools
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ._errors import InputError, MissingPackageError, warn
from ._flags import listed
from ._graph import INPUT, Graph
from ._job import File
from ._numbers import Array, array

_ACTIVATIONS = {
    nn.ReLU: "Relu",
    nn.Tanh: "Tanh",
    nn.Sigmoid: "Sigmoid",
    nn.Identity: "Identity",
    nn.Dropout: "Identity",
}
_OPSET = 20  # the first with Gelu, and the last that the tracing exporter writes
_NARROW = 16  # widths up to this are tried beside those of the weights, for a module that slices its input

# These take a tensor's values out of sight of the tracer, which would then record one branch or one value for all.
_ESCAPES = {"__bool__", "__float__", "__int__", "__index__", "__array__", "__contains__", "is_nonzero"}
_ESCAPES |= {"item", "tolist", "numpy", "equal", "allclose"}

_exporting = threading.Lock()  # the exporter and the filters of warnings are global


def from_module(module: nn.Module, input_shape: Any, ranges: int | None, *, quiet: bool) -> File:
    """Return the function of a module in eval mode. `ranges` counts those of the domain, if it has one for each."""
    label = f"the {type(module).__name__}"
    if any(map(nn.parameter.is_lazy, _tensors(module))):
        raise InputError(f"{label} has lazy layers without weights; call it once first")
    modal = (nn.modules.dropout._DropoutNd, nn.modules.batchnorm._NormBase, nn.RReLU)
    if not quiet and any(part.training and isinstance(part, modal) for part in module.modules()):
        warn(f"{label} is in training mode, and hinge reads it as it is after .eval()")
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
    if importlib.util.find_spec("onnx") is None:
        raise MissingPackageError(f"PyTorch needs the package onnx to export {label}; install it")
    with _exporting, _eval_mode(module), warnings.catch_warnings(), torch.no_grad(), torch.random.fork_rng(devices=[]):
        warnings.simplefilter("ignore")  # they are about the exporter, which the user did not call
        data = _export(module, shape or _find_shape(module, ranges, label), label)
    return File("model.onnx", {"model.onnx": data}, label)


def _tensors(module: nn.Module) -> list[torch.Tensor]:
    return [*module.parameters(), *module.buffers()]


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


@contextlib.contextmanager
def _eval_mode(module: nn.Module) -> Iterator[None]:
    modes = [(part, part.training) for part in module.modules()]
    try:
        module.eval()
        yield
    finally:
        for part, mode in modes:
            part.training = mode


def _example(module: nn.Module, shape: tuple[int, ...]) -> torch.Tensor:
    """Return a batch of one input, with the type and the device of the weights."""
    like = next((tensor for tensor in _tensors(module) if tensor.is_floating_point()), torch.empty(0))
    return torch.zeros(1, *shape, dtype=like.dtype, device=like.device)


def _find_shape(module: nn.Module, ranges: int | None, label: str) -> tuple[int, ...]:
    """Return the one width of input that a module takes. It does not declare one, so widths are tried."""
    sizes = {size for tensor in _tensors(module) for size in tensor.shape}
    taken = []
    for width in sorted(sizes.union(range(1, _NARROW + 1), [ranges or 1])):
        with contextlib.suppress(Exception):  # a module may refuse a width in any way
            module(_example(module, (width,)))
            taken.append(width)
    if ranges in taken:
        return (ranges,)
    if len(taken) == 1 or len(taken) == 2 and taken[0] == 1:  # one number is broadcast to any width
        return (taken[-1],)
    raise InputError(
        f"{label} takes {'rows of several widths' if taken else 'no plain row of numbers'}; "
        "give the shape of one input without the batch axis, as in input_shape=3 or input_shape=(1, 8, 8)"
    )


def _export(module: nn.Module, shape: tuple[int, ...], label: str) -> bytes:
    stored = io.BytesIO()
    try:
        with _RefuseEscapes(module, label):
            module(_example(module, shape))
        with _KeepConstants():
            # Folding constants would round them, as when a batch norm is merged into the layer before it.
            example = (_example(module, shape),)
            torch.onnx.export(module, example, stored, dynamo=False, do_constant_folding=False, opset_version=_OPSET)  # type: ignore[arg-type]
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"PyTorch cannot export {label} for an input of shape {shape}: {error}") from error
    return stored.getvalue()


class _RefuseEscapes(torch.overrides.TorchFunctionMode):
    """Refuses a module whose Python code looks at computed values, since a trace would be another function."""

    def __init__(self, module: nn.Module, label: str) -> None:
        super().__init__()
        self._constants = {id(tensor) for tensor in _tensors(module)}
        self._label = label

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(func, "__name__", "")
        escapes = name in _ESCAPES or func == torch.Tensor.data.__get__  # type: ignore[attr-defined]
        values = args[:2] if escapes else args[:1] if name == "tensor" else args[1:2] if name == "new_tensor" else ()
        if any(id(tensor) not in self._constants for tensor in _tensors_in(values)):
            raise InputError(
                f"{self._label} takes the value of a tensor into Python ({'data' if name == '__get__' else name}), "
                "so a trace would hold for one input only; use tensor operations, such as torch.where in place of if"
            )
        return func(*args, **(kwargs or {}))


def _tensors_in(value: Any) -> list[torch.Tensor]:
    if isinstance(value, (list, tuple)):
        return [tensor for item in value for tensor in _tensors_in(item)]
    return [value] if isinstance(value, torch.Tensor) else []


class _KeepConstants(torch.overrides.TorchFunctionMode):
    """Writes out the activations whose constants ONNX would round to float32, where the module has float64."""

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func not in (functional.leaky_relu, functional.leaky_relu_, functional.hardsigmoid):
            return func(*args, **kwargs)
        x = args[0]
        if x.dtype != torch.float64:
            return func(*args, **kwargs)
        if func is functional.hardsigmoid:
            y = functional.relu6(x + 3) / 6
        else:
            slope = args[1] if len(args) > 1 else kwargs.get("negative_slope", 0.01)
            y = functional.prelu(x, torch.tensor([slope], dtype=x.dtype, device=x.device))
        return x.copy_(y) if kwargs.get("inplace") or func is functional.leaky_relu_ else y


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
