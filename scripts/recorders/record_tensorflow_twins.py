#!/usr/bin/env python3
"""Runs the TensorFlow source of a recipe, and records its numbers into tests/fixtures/recipes.

Usage: record_tensorflow_twins.py RECIPE FOLDER

FOLDER is research/slim of tensorflow/models, or for imagenet_inception_v3
models/experimental/inception of tensorflow/tpu. Their own code builds each graph. Only the data,
dropout's masks and the loop are ours. Needs `pip install tensorflow==2.19.* tf-keras==2.19.*
tf-slim pillow`.
"""

# The lint environment has none of these libraries, and so none of their types.
# mypy: ignore-errors

import functools
import importlib
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType, SimpleNamespace
from unittest import mock

os.environ["TF_USE_LEGACY_KERAS"] = "1"

import numpy as np
import tensorflow.compat.v1 as tf
import tf_slim as slim
import twins
from absl import flags
from PIL import Image
from recording import rounded
from tensorflow.python.framework import ops
from tf_slim.nets import inception


@dataclass
class Source:
    """A training graph, and the settings that it was built for."""

    train: tf.Operation
    rate: tf.Tensor
    preprocess: Callable  # Of a picture's levels, and whether it is for training.
    group: int
    replicas: int
    steps: int | None  # Not all sources say when to stop.
    last_layers: twins.Prefixes


@dataclass
class Inputs:
    """Stands in for a source's queue of batches. Each clone takes its share of a step's batch."""

    side: int
    clones: int
    taken: list = field(default_factory=list)

    def take(self) -> tuple[tf.Tensor, tf.Tensor]:
        rows = twins.STEP_BATCH // self.clones
        levels = tf.placeholder(tf.float32, [rows, self.side, self.side, 3])
        labels = tf.placeholder(tf.int32, [rows])
        self.taken.append((levels, labels))
        return levels / 127.5 - 1, labels

    def dequeue(self) -> tuple[tf.Tensor, tf.Tensor]:
        images, labels = self.take()
        return images, tf.one_hot(labels, twins.CLASSES)

    def feed(self, *batch: np.ndarray) -> dict:
        shares = zip(*(np.split(part, self.clones) for part in batch), strict=True)
        pairs = zip(self.taken, shares, strict=True)
        return {to: value for pair in pairs for to, value in zip(*pair, strict=True)}


def imitate_tensorflow_1() -> None:
    """Puts back the names that the sources were written for."""
    tf.disable_v2_behavior()
    np.int = int
    ops.Tensor = tf.Tensor
    tf.estimator = mock.MagicMock()
    for name in ("legacy_tf_layers", "legacy_tf_layers.normalization"):
        sys.modules[f"tf_keras.{name}"] = importlib.import_module(f"tf_keras.src.{name}")

    contrib = sys.modules["tensorflow.contrib"] = mock.MagicMock()
    contrib.framework.python.ops.arg_scope = slim.arg_scope
    contrib.slim.nets.inception = inception
    contrib.tpu.TPUEstimatorSpec = SimpleNamespace
    for path in ("framework.python.ops", "slim.nets", "training.python.training"):
        module, name = contrib, "tensorflow.contrib"
        for part in path.split("."):
            module, name = getattr(module, part), f"{name}.{part}"
            sys.modules[name] = module


def load(script: str, arguments: list[str]) -> ModuleType:
    module = importlib.import_module(script)
    flags.FLAGS([script, *arguments])
    return module


def slims_preprocessing(name: str) -> Callable:
    factory = importlib.import_module("preprocessing.preprocessing_factory")
    side = twins.INPUT_SIDE
    return lambda levels, training: factory.get_preprocessing(name, training)(levels, side, side)


def rate_of(optimizer: mock.Mock) -> tf.Tensor:
    return optimizer.call_args.args[0]


def mobilenet_v1(inputs: Inputs) -> Source:
    script = load("nets.mobilenet_v1_train", [f"--num_classes={twins.CLASSES}"])
    script.imagenet_input = lambda is_training: inputs.dequeue()
    sgd = tf.train.GradientDescentOptimizer
    with mock.patch.object(tf.train, "GradientDescentOptimizer", wraps=sgd) as optimizer:
        _, train = script.build_model()
    preprocess = slims_preprocessing("mobilenet_v1")
    last_layers = "MobilenetV1/Conv2d_13_pointwise"
    return Source(
        train, rate_of(optimizer), preprocess, flags.FLAGS.batch_size, 1, None, last_layers
    )


def slims_trainer(inputs: Inputs, settings: dict, steps: int | None, last_layers: str) -> Source:
    """The settings are those for eight clones. Fewer take the steps here."""
    ours = {"dataset_dir": "unused", "clone_on_cpu": True, "num_clones": inputs.clones}
    arguments = [f"--{name}={value}" for name, value in {**settings, **ours}.items()]
    script = load("train_image_classifier", arguments)
    dataset = SimpleNamespace(num_classes=twins.CLASSES, num_samples=twins.IMAGENET)
    provider = SimpleNamespace(get=lambda _: [tf.zeros([9, 9, 3], tf.uint8), tf.constant(0)])
    rmsprop = tf.train.RMSPropOptimizer
    with (
        mock.patch.object(script.dataset_factory, "get_dataset", return_value=dataset),
        mock.patch.object(slim.dataset_data_provider, "DatasetDataProvider", return_value=provider),
        mock.patch.object(slim.prefetch_queue, "prefetch_queue", return_value=inputs),
        mock.patch.object(tf.train, "RMSPropOptimizer", wraps=rmsprop) as optimizer,
        mock.patch.object(slim.learning, "train") as loop,
    ):
        script.main([])
    preprocess = slims_preprocessing(flags.FLAGS.preprocessing_name or flags.FLAGS.model_name)
    train = loop.call_args.args[0]
    return Source(
        train, rate_of(optimizer), preprocess, settings["batch_size"], 8, steps, last_layers
    )


def mobilenet_v2(inputs: Inputs) -> Source:
    """As nets/mobilenet/README.md says."""
    settings = {
        "model_name": "mobilenet_v2",
        "learning_rate": 0.045 * 8,
        "preprocessing_name": "inception_v2",
        "label_smoothing": 0.1,
        "moving_average_decay": 0.9999,
        "batch_size": 96,
        "learning_rate_decay_factor": 0.98,
        "num_epochs_per_decay": 2.5 / 8,
    }
    return slims_trainer(inputs, settings, 700_000, "MobilenetV2/Conv_1/")


def mobilenet_v3_large(inputs: Inputs) -> Source:
    """As nets/mobilenet/README.md says. Three of its settings have no flag in the trainer."""
    scopes = importlib.import_module("nets.nets_factory").arg_scopes_map
    scopes["mobilenet_v3_large"] = functools.partial(
        scopes["mobilenet_v3_large"], stddev=0.008, dropout_keep_prob=0.8, bn_decay=0.997
    )
    settings = {
        "model_name": "mobilenet_v3_large",
        "learning_rate": 0.16,
        "rmsprop_momentum": 0.9,
        "rmsprop_decay": 0.9,
        "opt_epsilon": 0.002,
        "learning_rate_decay_factor": 0.99,
        "warmup_epochs": 0.6,
        "num_epochs_per_decay": 0.375,
        "batch_size": 192,
        "moving_average_decay": 0.9999,
        "weight_decay": 1e-5,
        "label_smoothing": 0.1,
    }
    return slims_trainer(inputs, settings, None, "MobilenetV3/Conv_1/")


def inception_v3(inputs: Inputs) -> Source:
    side = twins.INPUT_SIDE
    arguments = ["--use_learning_rate_warmup", "--nouse_tpu", f"--num_classes={twins.CLASSES}"]
    script = load("inception_v3", [*arguments, f"--height={side}", f"--width={side}"])
    rmsprop = tf.train.RMSPropOptimizer
    with mock.patch.object(tf.train, "RMSPropOptimizer", wraps=rmsprop) as optimizer:
        mode = tf.estimator.ModeKeys.TRAIN
        spec = script.inception_model_fn(*inputs.take(), mode, {"input_perm": None})

    def preprocess(levels: tf.Tensor, training: bool) -> tf.Tensor:
        with mock.patch.object(tf.image, "decode_jpeg", return_value=levels):
            return script.preprocess_raw_bytes(None, training)

    replicas, steps = flags.FLAGS.num_shards, flags.FLAGS.train_steps
    group = flags.FLAGS.train_batch_size // replicas
    ends = ("0/", "1/Conv2d_0b", "1/Conv2d_0c", "2/Conv2d_0c", "2/Conv2d_0d", "3/")
    last_layers = (
        *(f"InceptionV3/Mixed_7c/Branch_{end}" for end in ends),
        "InceptionV3/AuxLogits/Conv2d_2a",
    )
    return Source(
        spec.train_op, rate_of(optimizer), preprocess, group, replicas, steps, last_layers
    )


# With the side of the steps' images, their clones, and the epochs whose rates are recorded.
RECIPES = {
    "imagenet_inception_v3": (inception_v3, 139, 1, 170),
    "imagenet_mobilenet_v1": (mobilenet_v1, 64, 1, 250),
    "imagenet_mobilenet_v2": (mobilenet_v2, 64, 2, 420),
    "imagenet_mobilenet_v3_large": (mobilenet_v3_large, 64, 2, 600),
}


def record_training(source: Source, inputs: Inputs, epochs: int) -> dict:
    steps_in_epoch = twins.IMAGENET / (source.group * source.replicas)
    variables = {variable.op.name: variable for variable in slim.get_model_variables()}
    step = tf.train.get_global_step()
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        initial = session.run(variables)
        rates = []
        for epoch in range(epochs):
            step.load(int((epoch + 0.3) * steps_in_epoch))
            rates.append(float(session.run(source.rate)))

        start = twins.golden_variables(initial, source.last_layers)
        inputs_of = {v.initializer.inputs[1]: start[name] for name, v in variables.items()}
        session.run([variable.initializer for variable in variables.values()], inputs_of)
        step.load(int((twins.EPOCH_OF_STEPS + 0.3) * steps_in_epoch))
        for batch in twins.step_batches(inputs.side):
            session.run(source.train, inputs.feed(*batch))
        trained = session.run(variables)
    return {
        "group": source.group,
        "global_batch": source.group * source.replicas,
        "epochs": source.steps and round(source.steps / steps_in_epoch, 2),
        "rates": rounded(rates, 6),
        "variables": twins.variable_rows(initial, trained, source.last_layers),
    }


def record_input(source: Source) -> dict:
    with tf.Graph().as_default(), tf.Session() as session:
        tf.set_random_seed(0)
        levels = tf.constant(np.array(Image.open(twins.picture())))
        draw = session.make_callable(source.preprocess(levels, True))
        return twins.input_record(draw, session.run(source.preprocess(levels, False)))


def main(recipe: str, folder: str) -> None:
    imitate_tensorflow_1()
    sys.path.insert(0, folder)
    build, side, clones, epochs = RECIPES[recipe]
    inputs = Inputs(side, clones)
    averages = tf.train.ExponentialMovingAverage
    with (
        mock.patch("tf_slim.layers.layers.core_layers.Dropout") as dropout,
        mock.patch.object(tf.train, "ExponentialMovingAverage", wraps=averages) as average,
    ):
        dropout.return_value.apply = lambda x, training: x
        source = build(inputs)
    with source.train.graph.as_default():
        record = record_training(source, inputs, epochs)

    record["drop_rates"] = rounded([dropout.call_args.kwargs["rate"]], 6)
    record["average_decay"] = 0
    if average.called:
        record["average_decay"] = average.call_args.kwargs.get("decay") or average.call_args.args[0]
    twins.write_twin(recipe, side, clones, {**record, "input": record_input(source)})


if __name__ == "__main__":
    main(*sys.argv[1:])
