"""Trains briefly, and reads the results with TensorFlow and with a running TensorBoard.

Run it through check_with_tensorflow.sh, which installs both.
"""

import importlib
import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# Imported by name, so that mypy can check the rest without their being installed.
np = importlib.import_module("numpy")
tf = importlib.import_module("tensorflow").compat.v1

MNIST = Path(__file__).resolve().parents[2] / "tests" / "fixtures" / "formats" / "mnist"
FIRST_STOP, ABANDONED_STOP, LAST_STEP = 4, 9, 6
PATIENCE_SECS = 120
METRIC_OF_TAG = {
    "total_loss": "loss",
    "learning_rate": "learning_rate",
    "epoch": "epoch",
    "speed/sec_per_step": "sec_per_step",
}
SCORE_OF_TAG = {"eval/Accuracy": "accuracy", "eval/Recall_5": "recall_5", "eval/Loss": "loss"}


def expect(claim: str, found: object, wanted: object, tolerance: float = 0) -> None:
    holds = (
        found == wanted if tolerance == 0 else np.allclose(found, wanted, rtol=tolerance, atol=0)
    )
    if not holds:
        sys.exit(f"FAILED: {claim}\n  found:  {found}\n  wanted: {wanted}")
    print(f"ok: {claim}")


def run_program(*words: str) -> str:
    result = subprocess.run([sys.argv[1], *words], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"FAILED: {' '.join(words)}\n{result.stderr}")
    return result.stdout


def train(run: Path, steps: int) -> None:
    run_program(
        "--model_name=lenet",
        f"--dataset_dir={MNIST}",
        f"--train_dir={run}",
        f"--max_number_of_steps={steps}",
        "--clone_on_cpu",
        "--batch_size=4",
        "--log_every_n_steps=1",
        "--moving_average_decay=0.9",
    )


def train_with_a_setback(run: Path) -> None:
    """Loses the steps after a checkpoint, as a crash would, and resumes from there."""
    train(run, FIRST_STOP)
    state = (run / "checkpoint").read_text()
    train(run, ABANDONED_STOP)
    (run / "checkpoint").write_text(state)
    train(run, LAST_STEP)


def read_test_split() -> tuple[Any, list[int]]:
    images, labels = [], []
    for record in tf.data.TFRecordDataset(str(MNIST / "mnist_test.tfrecord")):
        features = tf.train.Example.FromString(record.numpy()).features.feature
        encoded = features["image/encoded"].bytes_list.value[0]
        is_png = encoded.startswith(b"\x89PNG")
        pixels = tf.io.decode_png(encoded, 1) if is_png else np.frombuffer(encoded, np.uint8)
        images.append(np.reshape(pixels, (28, 28, 1)))
        labels.append(features["image/class/label"].int64_list.value[0])
    return (np.float32(images) - 128) / 128, labels


def lenet(images: Any) -> Any:  # noqa: ANN401
    def variables(layer: str, shape: list[int]) -> tuple[Any, Any]:
        with tf.variable_scope(f"LeNet/{layer}"):
            return tf.get_variable("weights", shape), tf.get_variable("biases", shape[-1:])

    x = images
    for layer, shape in (("conv1", [5, 5, 1, 32]), ("conv2", [5, 5, 32, 64])):
        weights, biases = variables(layer, shape)
        x = tf.nn.relu(tf.nn.conv2d(x, weights, 1, "SAME") + biases)
        x = tf.nn.max_pool2d(x, 2, 2, "VALID")
    weights, biases = variables("fc3", [3136, 1024])
    x = tf.nn.relu(tf.reshape(x, [-1, 3136]) @ weights + biases)
    weights, biases = variables("fc4", [1024, 10])
    return x @ weights + biases


def loss_in_tensorflow(prefix: str) -> float:
    """Restores the moving averages with a Saver, as Slim's evaluation does."""
    images, labels = read_test_split()
    with tf.Graph().as_default(), tf.Session() as session:
        loss = tf.losses.sparse_softmax_cross_entropy(labels, lenet(tf.constant(images)))
        averages = tf.train.ExponentialMovingAverage(0.9).variables_to_restore()
        tf.train.Saver(averages).restore(session, prefix)
        return float(session.run(loss))


def check_checkpoint(run: Path, scores: dict[str, Any]) -> None:
    prefix = tf.train.latest_checkpoint(str(run))
    expect("TensorFlow finds the latest checkpoint", prefix, str(run / f"model.ckpt-{LAST_STEP}"))
    reader = tf.train.load_checkpoint(prefix)
    listed = json.loads(run_program("inspect", f"--checkpoint_path={run}", "--json"))["tensors"]
    expect(
        f"it reads all {len(listed)} tensors, in the shapes that inspect lists",
        {name: list(reader.get_tensor(name).shape) for name in reader.get_variable_to_shape_map()},
        {tensor["name"]: tensor["shape"] for tensor in listed},
    )
    expect("it reads the global step", reader.get_tensor("global_step"), LAST_STEP)
    expect("its own LeNet gets eval's loss", loss_in_tensorflow(prefix), scores["loss"], 1e-5)


def check_histograms(run: Path) -> None:
    reader = tf.train.load_checkpoint(str(run))
    ours = {
        value.tag: value.histo
        for file in sorted(run.glob("events.out.tfevents.*"))
        for event in tf.train.summary_iterator(str(file))
        for value in event.summary.value
        if event.step == LAST_STEP and value.HasField("histo")
    }
    expect("TensorFlow reads a histogram for each variable", len(ours), 8)
    for name, histogram in ours.items():
        summary = tf.raw_ops.HistogramSummary(tag=name, values=reader.get_tensor(name))
        theirs = tf.Summary.FromString(summary.numpy()).value[0].histo
        expect(f"its own histogram of {name} is the same", histogram, theirs)


@contextmanager
def tensorboard(run: Path, loader: str) -> Iterator[str]:
    """Serves the run on a free port of this machine, and gives the address."""
    program = str(Path(sys.executable).with_name("tensorboard"))
    command = [program, "serve", f"--logdir={run}", loader, "--host=127.0.0.1", "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            log = ""
            for line in server.stderr or ():
                log += line
                if address := re.search(r"TensorBoard .* at (http://127\.0\.0\.1:\d+)", line):
                    yield address[1]
                    return
            sys.exit(f"FAILED: TensorBoard did not start\n{log}")
        finally:
            server.terminate()


def served_points(address: str, plugin: str, run: str, tag: str) -> dict[int, Any]:
    """Waits for the last step, as TensorBoard serves while it is still loading."""
    query = urllib.parse.urlencode({"run": run, "tag": tag})
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    points: dict[int, Any] = {}
    deadline = time.monotonic() + PATIENCE_SECS
    while max(points, default=0) != LAST_STEP and time.monotonic() < deadline:
        try:
            with without_proxy.open(f"{address}/data/plugin/{plugin}/{plugin}?{query}") as reply:
                points = {step: value for _, step, value in json.load(reply)}
        except urllib.error.HTTPError:
            pass  # It has not met the tag yet.
        time.sleep(0.2)
    return points


def check_tensorboard(run: Path, scores: dict[str, Any], loader: str) -> None:
    metrics = [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]
    with tensorboard(run, loader) as address:
        steps = list(served_points(address, "scalars", ".", "total_loss"))
        expect(f"TensorBoard {loader} drops the lost steps", steps, list(range(1, LAST_STEP + 1)))
        for tag, key in METRIC_OF_TAG.items():
            values = list(served_points(address, "scalars", ".", tag).values())
            expect(f"it serves {tag}", values, [entry[key] for entry in metrics], 1e-6)
        for tag, key in SCORE_OF_TAG.items():
            value = served_points(address, "scalars", "eval", tag).get(LAST_STEP, np.nan)
            expect(f"it serves {tag}", value, scores[key], 1e-6)
        buckets = served_points(address, "histograms", ".", "LeNet/conv1/weights").get(
            LAST_STEP, []
        )
        expect("it serves a histogram", sum(count for _, _, count in buckets), 5 * 5 * 32, 1e-6)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder).resolve() / "run"
        train_with_a_setback(run)
        flags = [f"--checkpoint_path={run}", f"--eval_dir={run / 'eval'}", "--clone_on_cpu"]
        scores = json.loads(run_program("eval", "--json", *flags))
        check_checkpoint(run, scores)
        check_histograms(run)
        for loader in ("--load_fast=true", "--load_fast=false"):
            check_tensorboard(run, scores, loader)
    print(f"TensorFlow {tf.__version__} and TensorBoard read all of it.")


if __name__ == "__main__":
    main()
