"""Any PyTorch module as an ONNX file, by PyTorch's tracing exporter, with guards for what a trace gets wrong."""

import contextlib
import io
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ._errors import InputError, need, warn

_OPSET = 20  # the first with Gelu, and the last that the tracing exporter writes
_NARROW = 16  # widths up to this are tried beside those of the weights, for a module that slices its input
_BATCH_ROUNDING = 0.02  # a batch may be summed in another order, which in bfloat16 costs up to about this share

# These take a tensor's values out of sight of the tracer, which would then record one branch or one value for all.
_ESCAPES = {"__bool__", "__float__", "__int__", "__index__", "__array__", "__contains__", "is_nonzero"}
_ESCAPES |= {"item", "tolist", "numpy", "equal", "allclose", "data", "tensor"}

_exporting = threading.Lock()  # the exporter and the filters of warnings are global


def trace(module: nn.Module, shape: tuple[int, ...] | None, ranges: int | None, label: str, *, quiet: bool) -> bytes:
    """Return the ONNX file of a module in eval mode. Without the shape of an input, that is found first."""
    onnx = need("onnx", f"exporting {label}")
    with _exporting, _borrowed(module), warnings.catch_warnings(), torch.no_grad(), torch.random.fork_rng(devices=[]):
        warnings.simplefilter("ignore")  # they are about the exporter, which the user did not call
        shape = shape or _find_shape(module, ranges, label)
        data = _export(module, shape, label)
        _refuse_unsteady(module, shape, label)
        mixes = _mixes_rows(module, shape)
    if mixes and not quiet:
        warn(f"{label} mixes the rows of a batch, and hinge reads what it does to a batch of one")
    if not quiet and _example(module, shape).dtype == torch.float64:
        for node in onnx.load_model_from_string(data).graph.node:
            if node.op_type != "BatchNormalization" and any(_is_rounded(onnx, part) for part in node.attribute):
                warn(f"{label} is in float64, but PyTorch exports a constant of {node.name} rounded to float32")
    return data


def _is_rounded(onnx: Any, attribute: Any) -> bool:
    """Report whether an attribute is a float32 that stands for a shorter decimal, such as 0.1."""
    values = [attribute.f]
    if attribute.t.data_type == onnx.TensorProto.FLOAT and not attribute.t.dims:
        values.append(float(onnx.numpy_helper.to_array(attribute.t)))
    return any(float(str(np.float32(value))) != value for value in values)


def tensors_of(module: nn.Module) -> list[torch.Tensor]:
    return [*module.parameters(), *module.buffers()]


@contextlib.contextmanager
def _borrowed(module: nn.Module) -> Iterator[None]:
    """Put a module in eval mode for a while, with copies of its buffers, since running it may change those."""
    modes = [(part, part.training) for part in module.modules()]
    buffers = [(part, name, buffer) for part in module.modules() for name, buffer in part.named_buffers(recurse=False)]
    try:
        module.eval()
        for part, name, buffer in buffers:
            setattr(part, name, buffer.clone())
        yield
    finally:
        for part, name, buffer in buffers:
            setattr(part, name, buffer)
        for part, mode in modes:
            part.training = mode


def _example(module: nn.Module, shape: tuple[int, ...]) -> torch.Tensor:
    """Return a batch of one input, with the type and the device of the weights."""
    like = next((tensor for tensor in tensors_of(module) if tensor.is_floating_point()), torch.empty(0))
    return torch.zeros(1, *shape, dtype=like.dtype, device=like.device)


def _probe(module: nn.Module, shape: tuple[int, ...], rows: slice) -> list[torch.Tensor]:
    """Return the outputs for some of two fixed inputs, which have no 0 that could hide a factor."""
    inputs = torch.rand(2, *shape, generator=torch.Generator().manual_seed(0), device="cpu") + 0.5
    return [output.clone() for output in _tensors_in(module(inputs[rows].to(_example(module, shape))))]


def _refuse_unsteady(module: nn.Module, shape: tuple[int, ...], label: str) -> None:
    """Refuse a module that draws random numbers or keeps a state, of which a trace would freeze one value."""
    for first, second in zip(_probe(module, shape, slice(1)), _probe(module, shape, slice(1)), strict=True):
        if not torch.allclose(first, second, rtol=0, atol=0, equal_nan=True):
            raise InputError(
                f"{label} gives different outputs for the same input, so it is no function; "
                "take its random numbers or its state out of eval mode"
            )


def _mixes_rows(module: nn.Module, shape: tuple[int, ...]) -> bool:
    """Report whether the output for an input depends on the rest of its batch."""
    try:
        alone = _probe(module, shape, slice(1))[0].flatten()
        in_batch = _probe(module, shape, slice(2))[0].reshape(2, len(alone))[0]
    except Exception:  # noqa: BLE001, since a module that takes no batches may refuse one in any way
        return False
    return bool((alone - in_batch).abs().max() > _BATCH_ROUNDING * (1 + alone.abs().max()))


def _find_shape(module: nn.Module, ranges: int | None, label: str) -> tuple[int, ...]:
    """Return the one width of input that a module takes. It does not declare one, so widths are tried."""
    sizes = {size for tensor in tensors_of(module) for size in tensor.shape}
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
        with _Guard(module, label) as guard:
            outputs = module(_example(module, shape))
        guard.refuse_stale(outputs)
        with _Respell():
            # Folding constants would round them, as when a batch norm is merged into the layer before it.
            example = (_example(module, shape),)
            torch.onnx.export(module, example, stored, dynamo=False, do_constant_folding=False, opset_version=_OPSET)  # type: ignore[arg-type]
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"PyTorch cannot export {label} for an input of shape {shape}: {error}") from error
    return stored.getvalue()


class _Guard(torch.overrides.TorchFunctionMode):
    """Watches a module run, and refuses what would make its trace another function."""

    def __init__(self, module: nn.Module, label: str) -> None:
        super().__init__()
        self._constants = {id(tensor) for tensor in tensors_of(module)}
        self._label = label
        self._versions: dict[int, tuple[torch.Tensor, int]] = {}  # holds each tensor, so that its id stays its own

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        name = "data" if func == torch.Tensor.data.__get__ else getattr(func, "__name__", "")  # type: ignore[attr-defined]
        escaping = args[:2] if name in _ESCAPES else args[1:2] if name == "new_tensor" else ()
        if any(id(tensor) not in self._constants for tensor in _tensors_in(escaping)):
            raise InputError(
                f"{self._label} takes the value of a tensor into Python ({name}), so a trace would hold for one "
                "input only; use tensor operations, such as torch.where in place of if"
            )
        if name == "__setitem__" and self._is_write_back(*args):
            self._note(args[0])
        self.refuse_stale([args, kwargs])
        result = func(*args, **kwargs)
        self._note(args[0] if name == "__setitem__" else result)
        return result

    def _note(self, value: Any) -> None:
        self._versions |= {id(tensor): (tensor, tensor._version) for tensor in _tensors_in(value)}

    @staticmethod
    def _is_write_back(target: torch.Tensor, index: Any, value: Any) -> bool:
        """Report whether an assignment is the end of `target[index] += ...`, which tells the tracer of the change."""
        return isinstance(value, torch.Tensor) and value.is_set_to(target[index])

    def refuse_stale(self, value: Any) -> None:
        """Refuse a tensor that was changed under another name, which the tracer does not see."""
        for tensor in _tensors_in(value):
            if id(tensor) in self._versions and self._versions[id(tensor)][1] != tensor._version:
                raise InputError(
                    f"{self._label} changes a tensor in place and then reads it through another view, which a trace "
                    "would miss; use an operation that returns a new tensor"
                )


def _tensors_in(value: Any) -> list[torch.Tensor]:
    if isinstance(value, (list, tuple, dict)):
        items = value.values() if isinstance(value, dict) else value
        return [tensor for item in items for tensor in _tensors_in(item)]
    return [value] if isinstance(value, torch.Tensor) else []


class _Respell(torch.overrides.TorchFunctionMode):
    """Writes out the activations that the exporter lacks, or whose constants it would round from float64."""

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        x: Any = args[0] if args else None
        if func is functional.threshold:
            y = torch.where(x > args[1], x, args[2])
        elif func in (functional.leaky_relu, functional.leaky_relu_) and x.dtype == torch.float64:
            slope = args[1] if len(args) > 1 else kwargs.get("negative_slope", 0.01)
            y = functional.prelu(x, torch.tensor([slope], dtype=x.dtype, device=x.device))
        elif func is functional.hardsigmoid and x.dtype == torch.float64:
            y = functional.relu6(x + 3) / 6
        else:
            return func(*args, **kwargs)
        return x.copy_(y) if kwargs.get("inplace") or func is functional.leaky_relu_ else y
