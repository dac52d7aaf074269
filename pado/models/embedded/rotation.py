"""8-bit products for processors without VNNI, where they are nearly twice as fast as floating point.

OpenVINO's one fast kernel there is the 1x1 convolution, which allows one scale for a whole row. A few huge values would
then leave no precision for the rest. Three steps prevent that, and none changes the exact product:

- Each input's usual value is subtracted, and its share of the product added back as a constant.
- Each input is rescaled against its column of weights (Xiao et al. 2023, SmoothQuant).
- Rows and weights are turned by the same rotation, which spreads large values evenly (Ashkboos et al. 2024, QuaRot).

With the rotation alone, everyone's evidence moves by up to 0.4 standard deviations, and the norms no longer hold.
"""

import functools
import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from tokenizers import Tokenizer

from pado.models.embedded.graph import Graph, op, ov
from pado.models.embedded.network import BLOCK, Network, Span, compile_model

# The kernel adds pairs of products in 16 bits, which rows that used all 127 levels would overflow.
_LEVELS = 90

# A synthetic chat, on which the usual values are measured. No user's text has a part in them.
_CHAT = """<|im_start|>system
You read a text and answer questions about its writer.<|im_end|>
<|im_start|>user
I got up late again today and missed the bus, so I walked, which was honestly kind of nice. I keep thinking about the \
exam on Friday and whether I have done enough. My sister called and we laughed for an hour about nothing!! At work I \
would first ask my manager what matters most, because a deadline is a promise, and then I would help my colleague \
finish the report. Sometimes I wonder what it would be like to live by the sea and paint. ugh, the fridge is empty and \
it's 10:30 already. Should I go to the party? Maybe I'll just stay in, tidy my room and read.

Does the writer like company? Answer Yes or No.<|im_end|>
<|im_start|>assistant
No<|im_end|>
<|im_start|>user
Describe the writer, as JSON.<|im_end|>
<|im_start|>assistant
{"reason": "The writer is a very thoughtful and caring person, who worries a little.", "level": "high"}<|im_end|>"""


def fastest_graph(folder: Path) -> Graph:
    """Return the graph that multiplies in integers on this processor.

    Without VNNI, OpenVINO silently ignores a request to quantise in groups. One product shows whether it does.
    """
    graph = Graph(folder)
    rows = np.random.default_rng(0).standard_normal((BLOCK, graph.config["hidden_size"]), np.float32)
    given = op.parameter([-1, rows.shape[1]], np.float32)
    model = ov.Model([graph.linear(given, "model.layers.0.self_attn.q_proj")], [given])
    with suppress(RuntimeError):  # Where oneDNN is limited to fewer instructions than the processor has.
        if not np.array_equal(compile_model(model, graph.group)(rows)[0], compile_model(model, 0)(rows)[0]):
            return Graph(folder)
    return RotatedGraph(folder)


class RotatedGraph(Graph):
    """The same network. The first use stores the rotated weights beside the others."""

    group = 0

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        with FileLock(folder / "lock"):
            if not (folder / "rotated").exists():
                _write_rotated(folder)

    def linear(self, rows: Any, name: str) -> Any:
        if not (self.folder / f"rotated/{name}.values.npy").exists():
            return super().linear(rows, name)
        usual, gains, values, scales, constant = (
            self.load(f"rotated/{name}.{part}") for part in ("usual", "gains", "values", "scales", "constant")
        )
        height, width, _, _ = values.shape
        image, ranges = _quantise(op.multiply(op.subtract(rows, usual), gains), width)
        weights = op.multiply(op.convert(values, np.float32), scales)
        product = op.transpose(op.convolution(image, weights, [1, 1], [0, 0], [0, 0], [1, 1]), [0, 2, 3, 1])
        return op.add(op.multiply(op.reshape(product, [-1, height], False), ranges), constant)


def _quantise(rows: Any, width: int) -> tuple[Any, Any]:
    """Return the rotated rows as an 8-bit image one pixel high, and what each was divided by."""
    across, within = _rotation(width)
    blocks = op.matmul(op.reshape(rows, [-1, len(across), len(within)], False), within, False, True)
    rows = op.reshape(op.matmul(across, blocks, False, False), [-1, width], False)
    largest = op.maximum(op.reduce_max(op.abs(rows), [1], True), np.float32(1e-20))
    ranges = op.multiply(largest, np.float32(127 / _LEVELS))
    image = op.transpose(op.reshape(op.divide(rows, ranges), [1, 1, -1, width], False), [0, 3, 1, 2])
    low, high = np.float32(-128 / 127), np.float32(1)
    return op.fake_quantize(image, low, high, low, high, 256), ranges


def _rotation(width: int) -> tuple[np.ndarray, np.ndarray]:
    """Return two small orthogonal matrices: a cosine transform across blocks, and a Hadamard one within each."""
    block = math.gcd(width, 64)
    within = functools.reduce(np.kron, [np.array([[1, 1], [1, -1]])] * int(math.log2(block))) / math.sqrt(block)
    middles = np.arange(width // block) + 0.5
    across = np.cos(np.pi * np.outer(middles, middles) / len(middles)) * math.sqrt(2 / len(middles))
    return across.astype(np.float32), within.astype(np.float32)


class _Meter(Graph):
    """Gives the mean and standard deviation of each product's inputs, side by side, in place of logits."""

    group = 0

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.moments: dict[str, Any] = {}

    def linear(self, rows: Any, name: str) -> Any:
        # The last layer and the logits stay in floating point: most of their products have only one row for a prompt.
        if name.startswith("model.layers.") and int(name.split(".")[2]) < self.config["num_hidden_layers"] - 1:
            later = op.slice(rows, [1], [np.iinfo(np.int32).max], [1], [0])  # The first token is like no other.
            mean = op.reduce_mean(later, [0], True)
            spread = op.sqrt(op.reduce_mean(op.squared_difference(later, mean), [0], True))
            self.moments[name] = op.concat([mean, spread], 0)
        return super().linear(rows, name)

    def build(self) -> ov.Model:
        model = super().build()
        moments = op.concat(list(self.moments.values()), 1)
        return ov.Model([moments.output(0), model.get_results()[0].input_value(0)], model.get_parameters())


def _write_rotated(folder: Path) -> None:
    tokens = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(_CHAT).ids
    meter, pages = _Meter(folder), len(tokens) // BLOCK + 1
    moments = Network(meter, pages).run([Span(tokens, 0, range(pages))])
    scratch = folder / "rotating"
    scratch.mkdir(exist_ok=True)
    for name in meter.moments:
        values, scales = (np.load(folder / f"{name}.{part}.npy") for part in ("weight", "weight.scales"))
        weights = (values * scales.astype(np.float32)).reshape(len(values), -1)
        (usual, spread), moments = np.hsplit(moments, [weights.shape[1]])
        for part, array in _rotate(weights, usual, spread).items():
            np.save(scratch / f"{name}.{part}.npy", array)
    scratch.replace(folder / "rotated")


def _rotate(weights: np.ndarray, usual: np.ndarray, spread: np.ndarray) -> dict[str, np.ndarray]:
    height, width = weights.shape
    columns = np.linalg.norm(weights, axis=0)
    gains = np.sqrt((columns + columns.mean() / 10) / (spread + spread.mean() / 10))
    across, within = _rotation(width)
    blocks = ((weights / gains).reshape(-1, len(within)) @ within.T).reshape(height, len(across), -1)
    rotated = (across @ blocks).reshape(height, width, 1, 1)
    scales = np.abs(rotated).max(1, keepdims=True).clip(1e-20) / 127
    values = np.rint(rotated / scales).astype(np.int8)
    return {"usual": usual, "gains": gains, "values": values, "scales": scales, "constant": weights @ usual}
