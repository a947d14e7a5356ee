"""Drive a character from an exported network, with numpy and onnxruntime alone.

footwork export mann -o mann.onnx
python examples/drive_onnx.py mann.onnx
"""

import json
import sys

import numpy as np
import onnxruntime

session = onnxruntime.InferenceSession(sys.argv[1])
names = json.loads(session.get_modelmeta().custom_metadata_map["names"])
inputs = {each.name: np.zeros((1, *each.shape[1:]), np.float32) for each in session.get_inputs()}
inputs["gait"][:] = -1  # by speed

for stick in [(0, 0), (0, 1.3), (1.3, 0), (0, 0)]:  # stand, walk along +Z, turn to +X, stop
    inputs["velocity"][:] = stick
    for _ in range(180):
        positions, inputs["root"], inputs["state"] = session.run(["positions", "next_root", "next_state"], inputs)
    print(names[0], "at", *(f"{metres:.2f}" for metres in positions[0, 0]))
