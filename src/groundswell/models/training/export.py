"""A transformer to the int8 graph that `models.encoder` runs, and back again for further training."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import onnx
import torch
from onnx import TensorProto, numpy_helper

from groundswell.models.encoder import Floats
from groundswell.models.tokenizer import Pieces
from groundswell.models.training.graph import RUNTIME_DOMAIN, Graph, to_int8
from groundswell.models.training.transformer import Shape, Transformer

# Without VNNI, x86 adds two products of 255 and a weight in 16 bits. Up to this weight the sum cannot overflow.
_LARGEST_WEIGHT = 64
_NO_TAG = -8.0


@dataclass(frozen=True)
class Exit:
    """A tagger's early exit: only the pieces whose state times `weights` is over `bar` go through the last layer.

    The others get no tag. A text's own vector and logits then lose their meaning.
    """

    weights: Floats
    bar: float


def to_onnx(
    network: Transformer, sample: Sequence[Pieces] = (), exit: Exit | None = None, *, unfixed: tuple[str, ...] = ()
) -> bytes:
    """With a `sample` of texts, each product's input gets a fixed scale, which is quicker and a little coarser.

    The products whose names end as in `unfixed` still get a scale for each piece.
    """
    ranges = {name: span for name, span in _input_ranges(network, sample).items() if not name.endswith(unfixed)}
    return _Exporter(network, ranges).export(exit)


def _input_ranges(network: Transformer, sample: Sequence[Pieces]) -> dict[str, tuple[float, float]]:
    """The lowest and highest value that each linear layer is given. A narrower range clips the values that matter."""
    ranges: dict[str, tuple[float, float]] = {}

    def widen(name: str, _: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
        low, high = ranges.get(name, (0, 0))
        ranges[name] = min(low, float(inputs[0].min())), max(high, float(inputs[0].max()))

    layers = [(name, layer) for name, layer in network.named_modules() if isinstance(layer, torch.nn.Linear)]
    hooks = [layer.register_forward_pre_hook(partial(widen, name)) for name, layer in layers]
    with torch.no_grad():
        for text in sample:
            network.eval()([text])
    for hook in hooks:
        hook.remove()
    return ranges


def from_onnx(graph: bytes, *, dropout: float = 0.1, to_train: bool = True) -> Transformer:
    """The network in a graph that reads the shipped table."""
    model = onnx.load_from_string(graph)
    stored = {constant.name: numpy_helper.to_array(constant) for constant in model.graph.initializer}
    network = Transformer(Shape(**json.loads(model.doc_string)), dropout=dropout)
    state = {name: stored[name] for name in network.state_dict()}
    chance = np.random.default_rng(0)
    for name, steps in state.items():
        if steps.dtype == np.int8:
            # From the middle of its rounding step, a weight would lose any small update on the way back. So each starts
            # anywhere within its step, but for the largest, which sets the step.
            spread = chance.uniform(-0.5, 0.5, steps.shape) * (np.abs(steps) < _LARGEST_WEIGHT) if to_train else 0
            state[name] = ((steps + spread) * stored[f"{name}.scales"]).T
    network.load_state_dict({name: torch.tensor(value, dtype=torch.float32) for name, value in state.items()})
    return network


class _Exporter(Graph):
    def __init__(self, network: Transformer, ranges: Mapping[str, tuple[float, float]]) -> None:
        super().__init__()
        self.network, self.ranges = network, ranges
        self.weights = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
        self.zero, self.one = self.constant([0]), self.constant([1])

    def export(self, exit: Exit | None) -> bytes:
        shape = self.network.shape
        length = self.node("Shape", "shapes", start=1)
        all_positions = self.constant(self.weights["positions"].astype(np.float16), "positions")
        positions = self.node("Slice", self.node("Cast", all_positions, to=TensorProto.FLOAT), self.zero, length)
        states = self.node("Add", "vectors", self.node("Gather", self.weight("word_shapes"), "shapes"))
        states = self.add_and_normalise("embedded", states, positions)
        for depth in range(shape.layers - bool(exit)):
            is_first_only = not shape.tags and depth == shape.layers - 1
            states = self.layer(f"layers.{depth}", states, self.zero if is_first_only else None)
        vectors = self.node("ReduceMean", states, self.one, keepdims=0)
        outputs = [vectors, self.head("classify", vectors)]
        if shape.tags:
            outputs.append(self.tags_after_exit(states, exit) if exit else self.head("tag", states))
        inputs = {"vectors": TensorProto.FLOAT, "shapes": TensorProto.INT64}
        return self.to_bytes(inputs, outputs, self.network.description())

    def tags_after_exit(self, states: str, exit: Exit) -> str:
        """A place is computed if any text of the batch needs it, but each text takes only the places that it needs."""
        scores = self.node("MatMul", states, self.constant(exit.weights[:, None]))
        stays = self.node("Greater", scores, self.constant(np.float32(exit.bar)))
        needed = self.node(
            "ReduceMax", self.node("Cast", stays, to=TensorProto.INT32), self.constant([0, 2]), keepdims=0
        )
        # The first piece is added, so that there is always one.
        places = self.node("Concat", self.zero, self.node("Squeeze", self.node("NonZero", needed), self.zero), axis=0)
        back = self.node("CumSum", needed, self.constant(0))
        logits = self.head("tag", self.layer(f"layers.{self.network.shape.layers - 1}", states, places))
        return self.node("Where", stays, self.node("Gather", logits, back, axis=1), self.constant(np.float32(_NO_TAG)))

    def layer(self, name: str, states: str, places: str | None) -> str:
        """The new states of the pieces at `places`, or of all."""
        shape = self.network.shape
        queries, keys, values = self.nodes("Split", 3, self.linear(f"{name}.project", states), axis=-1, num_outputs=3)
        if places:
            states, queries = (self.node("Gather", part, places, axis=1) for part in (states, queries))
        attended = self.node("MultiHeadAttention", queries, keys, values, num_heads=shape.heads, domain=RUNTIME_DOMAIN)
        states = self.add_and_normalise(f"{name}.mixed", states, self.linear(f"{name}.mix", attended))
        wide = self.node("Gelu", self.linear(f"{name}.widen", states), domain=RUNTIME_DOMAIN)
        return self.add_and_normalise(f"{name}.narrowed", states, self.linear(f"{name}.narrow", wide))

    def linear(self, name: str, states: str) -> str:
        """An int8 product whose input has a fixed scale or one for each piece, so that its batch plays no part."""
        rows, scales = to_int8(self.weights[f"{name}.weight"], _LARGEST_WEIGHT)
        weight = self.constant(np.ascontiguousarray(rows.T), f"{name}.weight")
        weight_scales = self.constant(scales.ravel(), f"{name}.weight.scales")
        bias = self.weight(f"{name}.bias")

        def product(states: str, step: float, zero: int, *added: str) -> str:
            size, middle = self.constant(np.float32(step)), self.constant(np.uint8(zero))
            inputs = self.node("QuantizeLinear", states, size, middle), weight, size, weight_scales, middle, *added
            return self.node("MatMulIntegerToFloat", *inputs, domain=RUNTIME_DOMAIN)

        if name in self.ranges:
            low, high = self.ranges[name]
            return product(states, (high - low) / 255, round(255 * low / (low - high)), "", bias)
        largest = self.node("ReduceMax", self.node("Abs", states), self.constant([-1]))
        scaled = product(self.node("Div", states, largest), 1 / 127, 128)
        return self.node("Add", self.node("Mul", scaled, largest), bias)

    def head(self, name: str, states: str) -> str:
        product = self.node("MatMul", states, self.node("Transpose", self.weight(f"{name}.weight")))
        return self.node("Add", product, self.weight(f"{name}.bias"))

    def add_and_normalise(self, name: str, states: str, change: str) -> str:
        gain, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        total = self.node("Add", states, change)
        return self.node("LayerNormalization", total, gain, bias, epsilon=self.network.shape.epsilon)

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name], name)
