"""Times a peer on one thread: peer.py FOLDER ROUNDS [MODEL].

Reads the arrays "in" and, without a model, "x" and "y" from the folder, writes
"out" there, and prints the seconds that the quickest round took.
"""

import pathlib
import sys
import timeit

import numpy

folder, rounds = pathlib.Path(sys.argv[1]), int(sys.argv[2])
points = numpy.fromfile(folder / "in", "<f8")


def interp():
    x, y = (numpy.fromfile(folder / name, "<f8") for name in "xy")
    return [lambda: [numpy.interp(points, x, y)]]


def network(path):
    import onnx
    import onnxruntime

    model = onnx.load(path)
    weights = {tensor.name for tensor in model.graph.initializer}
    (entry,) = (value for value in model.graph.input if value.name not in weights)
    del model.graph.value_info[:]
    for value in (entry, *model.graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = "batch"
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    shape = [axis.dim_value for axis in entry.type.tensor_type.shape.dim[1:]]
    rows = points.astype("float32").reshape(-1, *shape)

    def in_batches(size):
        batches = [{entry.name: rows[at : at + size]} for at in range(0, len(rows), size)]
        return lambda: [session.run(None, batch)[0] for batch in batches]

    # The peer gets whichever batch size suits it best.
    return [in_batches(size) for size in (256, 1024, 4096, len(rows))]


runs = network(sys.argv[3]) if len(sys.argv) > 3 else interp()
numpy.concatenate(runs[0]()).astype("<f8").tofile(folder / "out")
print(min(min(timeit.repeat(run, number=1, repeat=rounds)) for run in runs))
