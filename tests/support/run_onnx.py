"""Runs onnxruntime, which may have a Python of its own. Usage: run_onnx.py GRAPH < JSON"""

import json
import sys

import numpy as np
import onnxruntime

session = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
columns = json.load(sys.stdin)
types = {"tensor(string)": object, "tensor(double)": float}
feed = {
    each.name: np.array(columns[each.name], types[each.type])[:, None]
    for each in session.get_inputs()
}
json.dump([output.tolist() for output in session.run(None, feed)], sys.stdout)
