"""A Llama-family network as an OpenVINO graph with a paged key-value cache.

OpenVINO's own text pipeline returns no alternative tokens, and their probabilities are what pado reads. Given the
bare graph it multiplies in 8-bit integers on whatever the processor offers, as llama.cpp's portable wheel cannot.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

# Importing OpenVINO's model converter sends a usage event. Without it there is no telemetry.
sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402
import openvino.opset13 as op  # noqa: E402

__all__ = ["INDICES", "Graph", "op", "ov"]

INDICES = ("tokens", "positions", "last_rows", "past", "row_starts", "blocks", "block_starts", "longest")


class Graph:
    """Builds the network of the converted model in `folder`. Its inputs are `INDICES`, and then the cache."""

    group = 32  # Values of a row that share one scale when OpenVINO quantises it; 0 for floating point.

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = json.loads((folder / "config.json").read_bytes())
        self.heads, self.kv_heads = self.config["num_attention_heads"], self.config["num_key_value_heads"]
        self.head_size = self.config["hidden_size"] // self.heads
        self.inputs = {name: op.parameter([] if name == "longest" else [-1], np.int32, name=name) for name in INDICES}
        self.arrays: list[Any] = []
        frequencies = self.config["rope_theta"] ** (-np.arange(0, self.head_size, 2) / self.head_size)
        angles = np.outer(np.arange(self.config["max_position_embeddings"]), frequencies)[:, None]
        self.cos, self.sin = (
            op.gather(np.concatenate(halves, -1).astype(np.float32), self.inputs["positions"], 0)
            for halves in ([np.cos(angles), np.cos(angles)], [-np.sin(angles), np.sin(angles)])
        )

    def build(self) -> ov.Model:
        state = op.gather(self.matrix("model.embed_tokens"), self.inputs["tokens"], 0)
        layers = self.config["num_hidden_layers"]
        for index in range(layers):
            layer = f"model.layers.{index}"
            attended = self.attend(self.norm(state, f"{layer}.input_layernorm"), index)
            if index == layers - 1:  # Nothing later reads the other rows.
                state, attended = (op.gather(rows, self.inputs["last_rows"], 0) for rows in (state, attended))
            state = op.add(state, self.linear(attended, f"{layer}.self_attn.o_proj"))
            normed = self.norm(state, f"{layer}.post_attention_layernorm")
            gate, up = (self.linear(normed, f"{layer}.mlp.{name}_proj") for name in ("gate", "up"))
            state = op.add(state, self.linear(op.multiply(op.swish(gate), up), f"{layer}.mlp.down_proj"))
        head = "model.embed_tokens" if self.config.get("tie_word_embeddings") else "lm_head"
        return ov.Model([self.linear(self.norm(state, "model.norm"), head)], list(self.inputs.values()))

    def load(self, name: str) -> Any:
        self.arrays.append(np.load(self.folder / f"{name}.npy", mmap_mode="c"))
        return op.constant(np.asarray(self.arrays[-1]), shared_memory=True)

    def matrix(self, name: str) -> Any:
        # The compiler recognises this pattern and keeps the weights as integers.
        values = self.load(f"{name}.weight")
        scaled = op.multiply(op.convert(values, np.float16), self.load(f"{name}.weight.scales"))
        return op.convert(op.reshape(scaled, [values.shape[0], -1], False), np.float32)

    def linear(self, rows: Any, name: str) -> Any:
        return op.matmul(rows, self.matrix(name), False, True)

    def norm(self, rows: Any, name: str) -> Any:
        square = op.reduce_mean(op.power(rows, np.float32(2)), [-1], True)
        scale = op.power(op.sqrt(op.add(square, np.float32(self.config["rms_norm_eps"]))), np.float32(-1))
        return op.multiply(op.multiply(rows, scale), self.load(f"{name}.weight"))

    def rotate(self, rows: Any, heads: int) -> Any:
        rows = op.reshape(rows, [0, heads, self.head_size], True)
        swapped = op.concat(op.split(rows, -1, 2).outputs()[::-1], -1)
        rotated = op.add(op.multiply(rows, self.cos), op.multiply(swapped, self.sin))
        return op.reshape(rotated, [0, heads * self.head_size], True)

    def attend(self, rows: Any, index: int) -> Any:
        query, key, value = (self.linear(rows, f"model.layers.{index}.self_attn.{name}_proj") for name in "qkv")
        caches = {
            name: op.parameter([-1] * 4, ov.Type.dynamic, name=name)
            for name in (f"key_cache.{index}", f"value_cache.{index}")
        }
        self.inputs |= caches
        zero = np.int32(0)
        no_ints, no_floats = np.zeros(0, np.int32), np.zeros(0, np.float32)
        # The operator's inputs differ between OpenVINO releases, hence the narrow version range of that dependency.
        # The last ones are features that stay off: scores, cache rotation, sparse attention, sinks, and more.
        unused = [*[no_ints] * 3, *[no_floats] * 2, zero, zero, np.zeros([0] * 4, np.float32), zero, *[no_ints] * 4]
        arguments = [
            self.rotate(query, self.heads),
            self.rotate(key, self.kv_heads),
            value,
            *caches.values(),
            *(self.inputs[name] for name in ("past", "row_starts", "blocks", "block_starts")),
            *map(op.constant, (np.float32(self.head_size**-0.5), zero, no_floats)),  # Scale, no window, no ALiBi.
            self.inputs["longest"],
            *map(op.constant, (*unused, np.zeros(0, np.uint8), no_ints)),
        ]
        attention = ov.op._PagedAttentionExtension([argument.output(0) for argument in arguments])
        for kind in "kv":
            attention.get_rt_info()[f"{kind}_head_size"] = self.head_size
            attention.get_rt_info()[f"num_{kind}_heads"] = self.kv_heads
        return op.reshape(attention.output(0), [-1, self.heads * self.head_size], False)
