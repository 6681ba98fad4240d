"""Checks an ONNX file, runs it on pictures, and prints what export_test.cc compares, as JSON.

Usage: run_model.py onnxruntime|opencv MODEL PICTURE...
The working folder has classify.py, the script of docs/export.md, which does the preprocessing.
"""

import importlib
import json
import runpy
import sys
from collections.abc import Callable
from typing import Any

np = importlib.import_module("numpy")
onnx = importlib.import_module("onnx")

# From a batch of images to the logits of each output.
Runner = Callable[[Any], list[Any]]


def open_in_onnxruntime(file: str, outputs: list[str]) -> Runner:
    onnxruntime = importlib.import_module("onnxruntime")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Tests run side by side.
    session = onnxruntime.InferenceSession(file, options)
    return lambda images: list(session.run(outputs, {"images": images}))


def open_in_opencv(file: str, outputs: list[str]) -> Runner:
    net = importlib.import_module("cv2").dnn.readNetFromONNX(file)

    def run(images: Any) -> list[Any]:  # noqa: ANN401
        net.setInput(images)
        return list(net.forward(outputs))

    return run


def main() -> None:
    runtime, file, *pictures = sys.argv[1:]
    onnx.checker.check_model(file, full_check=True)
    model = onnx.load(file)
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    outputs = [output.name for output in model.graph.output]

    preprocess = runpy.run_path("classify.py")["preprocess"]
    steps = json.loads(metadata["preprocessing"])
    images = np.stack([preprocess(picture, steps) for picture in pictures])

    run = {"onnxruntime": open_in_onnxruntime, "opencv": open_in_opencv}[runtime](file, outputs)
    batches = [[head.tolist() for head in run(images[:size])] for size in (1, 2, len(images))]
    ops = [node.op_type for node in model.graph.node]
    json.dump(
        {"metadata": metadata, "outputs": outputs, "ops": ops, "batches": batches}, sys.stdout
    )


if __name__ == "__main__":
    main()
