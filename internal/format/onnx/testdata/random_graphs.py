"""Saves seeded random graphs in the working folder: single operators in every opset, and chains of conditions."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

random = np.random.default_rng(3)
NEWEST = 23  # that onnxruntime has kernels for


def between(low, high):
    return int(random.integers(low, high + 1))


def pick(*choices):
    return choices[between(0, len(choices) - 1)]


def several(count, low, high):
    return [between(low, high) for _ in range(count)]


def floats(*shape):
    return random.normal(size=shape).astype("float32")


def ints(values):
    return np.array(values, "int64")


def some_axes(rank, least=1):
    return [int(a) - pick(0, rank) for a in random.permutation(rank)[: between(least, rank)]]


class Graph:
    def __init__(self, oldest, shape=None):
        self.opset = between(oldest, NEWEST)
        self.shape = shape or several(between(1, 4), 1, 4)
        self.rank = len(self.shape)
        self.nodes, self.weights = [], []

    def name(self, value):
        if isinstance(value, str):
            return value
        self.weights.append(numpy_helper.from_array(np.asarray(value), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def op(self, kind, *args, results=1, **attributes):
        domain, _, kind = kind.rpartition(".")
        names = [f"v{len(self.nodes)}_{i}" for i in range(results)]
        self.nodes.append(helper.make_node(kind, [self.name(a) for a in args], names, domain=domain, **attributes))
        return names[0]

    def save(self, path):
        x = helper.make_tensor_value_info("x", TensorProto.FLOAT, self.shape)
        outputs = [helper.make_tensor_value_info(y, TensorProto.FLOAT, None) for y in self.nodes[-1].output]
        opsets = [helper.make_opsetid(*pair) for pair in [("", self.opset), ("ai.onnx.ml", 1)]]
        graph = helper.make_graph(self.nodes, "g", [x], outputs, self.weights)
        onnx.save(helper.make_model(graph, ir_version=10, opset_imports=opsets), path)


def reduction():
    g, kind = Graph(7), "Reduce" + pick("Sum", "Mean", "Max", "Min", "L1")
    axes = some_axes(g.rank, 0)
    if g.opset >= (13 if kind == "ReduceSum" else 18):
        g.op(kind, "x", *[ints(axes)] * pick(1, bool(axes)), keepdims=pick(0, 1, None), noop_with_empty_axes=pick(0, 1))
    else:
        g.op(kind, "x", axes=axes or None, keepdims=pick(0, 1, None))
    return g


def split():
    sizes, axis = several(between(1, 3), 1, 3), pick(0, 1, -1)
    even = pick(True, False)
    shape = [2, 3]
    shape[axis] = sizes[0] * len(sizes) if even else sum(sizes)
    g = Graph(7, shape)
    if even and g.opset >= 18:
        shape[axis] -= pick(0, min(sizes[0], len(sizes)) - 1)
        g.op("Split", "x", results=len(sizes), axis=axis, num_outputs=len(sizes))
    elif even or g.opset < 13:
        g.op("Split", "x", results=len(sizes), axis=axis, split=None if even else sizes)
    else:
        g.op("Split", "x", ints(sizes), results=len(sizes), axis=axis)
    return g


def window():
    rank, groups = between(1, 3), between(1, 2)
    g = Graph(7, [between(1, 2), 2 * groups, *several(rank, 5, 7 if rank < 3 else 5)])
    kind, kernel = pick("Conv", "ConvTranspose", "MaxPool", "AveragePool", "LpPool"), several(rank, 2, 3)
    attributes = {"kernel_shape": kernel, "strides": several(rank, 1, 3)}
    if pick(True, True, False):
        attributes["pads"] = several(2 * rank, 0, 1)
        if g.opset >= {"MaxPool": 10, "AveragePool": 19, "LpPool": 18}.get(kind, 0):
            attributes["dilations"] = several(rank, 1, 2)
        # Before opset 19 onnxruntime counts what hangs over the padding, against the specification.
        if g.opset >= {"MaxPool": 10, "AveragePool": 19}.get(kind, 99):
            attributes["ceil_mode"] = pick(0, 1)
    else:
        attributes["auto_pad"] = pick("SAME_UPPER", "SAME_LOWER", "VALID")
        if kind == "ConvTranspose":
            attributes["strides"] = several(rank, 1, 2)
        elif (kind == "MaxPool" or kind != "Conv" and rank == 1) and attributes["auto_pad"] == "SAME_UPPER":
            # The padding may be negative, which only these kernels of onnxruntime handle.
            attributes["strides"] = several(rank, 1, 7)
    weights = []
    if "Conv" in kind:
        attributes["group"] = groups
        weights = [floats(2 * groups, 2, *kernel), floats(2 * groups)]
    if kind == "ConvTranspose" and "pads" in attributes:
        attributes["output_padding"] = [between(0, stride - 1) for stride in attributes["strides"]]
    # Since opset 19 onnxruntime mixes up the pads of different axes when it counts them.
    if kind == "AveragePool" and (rank == 1 or g.opset < 19):
        attributes["count_include_pad"] = pick(0, 1)
    if kind == "LpPool":
        attributes["p"] = 1
    g.op(kind, "x", *weights, **attributes)
    return g


def global_pool():
    g = Graph(7, several(between(3, 5), 1, 3))
    g.op(pick("GlobalMaxPool", "GlobalAveragePool"), "x")
    return g


def repeat():
    g = Graph(9)
    wanted = several(between(0, 1), 1, 2) + [pick(1, size) if size > 1 else between(1, 3) for size in g.shape]
    match between(0, 2):
        case 0:
            g.op("Expand", "x", ints(wanted[between(0, 1) :]))
        case 1:
            g.op("Tile", "x", ints(several(g.rank, 1, 3)))
        case 2:
            value = pick(None, numpy_helper.from_array(floats(1)))
            g.op("Max", "x", g.op("ConstantOfShape", g.op("Shape", "x"), value=value))
    return g


def pad():
    g = Graph(7, several(between(1, 3), 4, 5))
    mode = pick("constant", "reflect", "edge", *["wrap"] * (g.opset >= 19))
    axes = some_axes(g.rank) if g.opset >= 18 and pick(True, False) else None
    # onnxruntime wraps wrongly after cropping.
    pads = several(2 * len(axes or g.shape), 0 if mode == "wrap" else -1, 2)
    if g.opset < 11:
        g.op("Pad", "x", pads=pads, mode=mode, value=pick(None, 1.5))
    else:
        g.op("Pad", "x", ints(pads), pick("", floats()), *[ints(axes)] if axes else [], mode=mode)
    return g


def einsum():
    sizes = dict(zip("abcd", several(4, 2, 3)))
    dots, count = pick("", "..."), between(1, 3)
    terms = ["".join(random.choice(list(sizes), between(1, 3), replace=count == 1)) for _ in range(count)]
    shapes = [[2] * len(dots[:1]) + [sizes[letter] for letter in term] for term in terms]
    letters = sorted(set("".join(terms)))
    result = "->" + dots + "".join(random.permutation(letters)[: between(0, len(letters))])
    variable = between(0, len(terms) - 1)
    g = Graph(12, shapes[variable])
    args = ["x" if i == variable else floats(*shape) for i, shape in enumerate(shapes)]
    g.op("Einsum", *args, equation=",".join(dots + term for term in terms) + pick(result, ""))
    return g


def features():
    count, targets = between(2, 4), between(1, 3)
    g = Graph(11, [between(1, 2), count])
    x = g.op("ai.onnx.ml.Imputer", "x", imputed_value_floats=floats(pick(1, count)), replaced_value_float=pick(np.nan, 0.5))
    x = g.op("ai.onnx.ml.ArrayFeatureExtractor", x, ints(several(3, 0, count - 1)))
    intercepts = pick(None, floats(targets))
    g.op("ai.onnx.ml.LinearRegressor", x, coefficients=floats(3 * targets), intercepts=intercepts, targets=targets)
    return g


def quantised():
    g = Graph(10, several(2, 2, 5))
    kind, attributes, shape = pick("int8", "uint8"), {}, []
    if g.opset >= 13 and pick(True, False):
        axis = attributes["axis"] = pick(0, 1, -1)
        shape = [g.shape[axis]]
        if g.opset >= 21 and pick(True, False):
            attributes["block_size"], shape = 2, list(g.shape)
            shape[axis] = (shape[axis] + 1) // 2
    scale, zero = np.abs(floats(*shape)) / np.float32(50), np.array(random.integers(0, 100, shape), kind)
    weights = random.integers(0, 127, g.shape).astype(kind)
    if pick(True, False):
        weights = g.op("QuantizeLinear", floats(*g.shape), scale, zero, **attributes)
    g.op("Mul", "x", g.op("DequantizeLinear", weights, scale, pick(zero, ""), **attributes))
    return g


def resize():
    g = Graph(9, [1, 1, *several(2, 2, 5)])
    scales = np.array([1, 1, pick(1, 1.5, 2, 2.6), pick(2, 3)], "float32")
    if g.opset < 11:
        g.op("Upsample" if g.opset < 10 else "Resize", "x", scales, mode=pick("nearest", "linear"))
        return g
    empty = np.array([], "float32")
    transform = pick("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric")
    args = pick([scales], [empty if g.opset < 13 else "", ints([1, 1, *several(2, 2, 8)])])
    g.op("Resize", "x", empty, *args, mode=pick("nearest", "linear", "cubic"), coordinate_transformation_mode=transform,
         nearest_mode=pick("round_prefer_floor", "round_prefer_ceil", "floor", "ceil"))
    return g


def order():
    g = Graph(11, [2, between(1, 13), 2])
    if pick(True, False):
        g.op("CumSum", "x", ints(pick(0, 1, -1)), exclusive=pick(0, 1), reverse=pick(0, 1))
    else:
        g.op("Identity", g.op("TopK", "x", ints([between(1, g.shape[1])]), results=2, axis=1, largest=pick(0, 1)))
    return g


def recurrent():
    direction = pick("forward", "reverse", "bidirectional")
    count = 1 + (direction == "bidirectional")
    g = Graph(7, [3, 2, 2])
    args = [floats(count, 3, 2), floats(count, 3, 3), pick("", floats(count, 6)), "", pick("", floats(count, 2, 3))]
    g.op("RNN", "x", *args, results=2, hidden_size=3, direction=direction, activations=["Relu"] * count, clip=pick(None, 1.5))
    return g


def conditions():
    """Uses quarters throughout, as the points do, so that floats are exact and comparisons meet their ties."""
    g = Graph(16, [12])
    leaves = pick(["x"], ["x", g.op("Gather", "x", ints(random.permutation(12)))])
    number = lambda: np.float32(between(-3, 3) / 4)

    def truth(depth):
        if depth > 0 and pick(True, False):
            kind = pick("And", "Or", "Xor", "Not", "Equal")
            return g.op(kind, *[truth(depth - 1) for _ in range(1 if kind == "Not" else 2)])
        if between(0, 7) == 0:
            return g.op("Cast", value(depth - 1), to=TensorProto.BOOL)
        kind = pick("Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Equal")
        return g.op(kind, value(depth - 1), pick(number(), number(), pick(*leaves)))

    def value(depth):
        match between(0, 7) if depth > 0 else -1:
            case 0 | 1:
                return g.op("Where", truth(depth - 1), value(depth - 1), pick(number(), value(depth - 1)))
            case 2:
                return g.op("Mul", value(depth - 1), g.op("Cast", truth(depth - 1), to=TensorProto.FLOAT))
            case 3:
                step = g.op(pick("Identity", "Abs", "Relu"), g.op("Sign", value(depth - 1)))
                return g.op("Mul", step, value(depth - 1))
            case 4:
                return g.op(pick("Add", "Sub", "Max", "Min"), value(depth - 1), pick(number(), value(depth - 1)))
            case 5:
                return g.op(pick("Abs", "Neg", "Relu"), value(depth - 1))
            case 6:
                return g.op("Shrink", value(depth - 1), lambd=0.25, bias=pick(0.25, 0.0))
            case 7:
                return g.op("ThresholdedRelu", value(depth - 1), alpha=pick(0.0, 0.5))
        return pick(*leaves)

    g.op("Identity", value(between(2, 4)))
    return g


COUNTS = {
    reduction: 200, split: 60, window: 400, global_pool: 20, repeat: 60, pad: 150, einsum: 150, features: 30,
    quantised: 80, resize: 120, order: 60, recurrent: 30, conditions: 500,
}
for family, count in COUNTS.items():
    for i in range(count):
        family().save(f"{family.__name__}_{i}.onnx")
