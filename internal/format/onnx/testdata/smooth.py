"""Saves small models with smooth layers, from PyTorch and by hand."""

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn

torch.manual_seed(1)
random = np.random.default_rng(1)


class Recurrent(nn.Module):
    def __init__(self, kind, **options):
        super().__init__()
        self.layer = kind(2, 3, batch_first=True, **options)

    def forward(self, x):
        history, last = self.layer(x)
        return torch.cat([t.flatten() for t in [history, *last]])


def export(name, model, *shape):
    for parameter in model.parameters():
        nn.init.uniform_(parameter, -1, 1)
    torch.onnx.export(model.eval(), torch.zeros(shape), name + ".onnx", dynamo=False, opset_version=17)


def by_hand(name, operator, shapes, **attributes):
    weights = [numpy_helper.from_array(random.uniform(-1, 1, s).astype("f"), k) for k, s in shapes.items() if k]
    graph = helper.make_graph(
        [helper.make_node(operator, ["x", *shapes], ["y"], hidden_size=3, direction="bidirectional", **attributes)],
        name,
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [3, 2, 2])],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        weights,
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 14)], ir_version=8), name + ".onnx")


for kind in nn.RNN, nn.GRU, nn.LSTM:
    export(kind.__name__, Recurrent(kind), 1, 3, 2)
    export(kind.__name__ + "_deep", Recurrent(kind, num_layers=2, bidirectional=True), 1, 2, 2)
export("layer_norm", nn.Sequential(nn.Linear(2, 4), nn.LayerNorm(4)), 1, 2)
export("group_norm", nn.GroupNorm(2, 4), 1, 4, 3)
export("instance_norm", nn.InstanceNorm1d(2, affine=True), 1, 2, 4)

by_hand("reset_first", "GRU", {"w": (2, 9, 2), "r": (2, 9, 3), "b": (2, 18), "": None, "h": (2, 2, 3)})
by_hand("mixed", "RNN", {"w": (2, 3, 2), "r": (2, 3, 3)}, activations=["Sigmoid", "Relu"])
states = {"h": (2, 2, 3), "c": (2, 2, 3)}
by_hand("peepholes", "LSTM", {"w": (2, 12, 2), "r": (2, 12, 3), "b": (2, 24), "": None, **states, "p": (2, 9)})
