"""Run the graph, and hold its cache of keys and values."""

import mmap
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pado.models.embedded.graph import INDICES, Graph, ov

BLOCK = 32  # Tokens in one page of the cache; fixed by OpenVINO's processor plug-in.

_OPTIONS = {"INFERENCE_PRECISION_HINT": "f32", "KV_CACHE_PRECISION": "f16"}


class Span(NamedTuple):
    """Tokens to append to a sequence of which `past` tokens are already in the pages `blocks`."""

    tokens: Sequence[int]
    past: int
    blocks: Sequence[int]


class Network:
    """Runs spans of several sequences in one pass."""

    def __init__(self, graph: Graph, pages: int) -> None:
        compiled = compile_model(graph.build(), graph.group)
        self.pages = pages
        self._arrays = graph.arrays
        self._request = compiled.create_infer_request()
        self._cache = []
        for port in compiled.inputs[len(INDICES) :]:
            shape = [pages, *(size.get_length() for size in list(port.partial_shape)[1:])]
            self._cache.append(np.zeros(shape, np.float16))
            self._request.set_tensor(port, ov.Tensor(self._cache[-1], shared_memory=True))
        self.run([Span([0], 0, [0])])
        if hasattr(mmap, "MADV_DONTNEED"):
            # The first pass repacked the weights, so the mapped originals need not stay in memory.
            for array in self._arrays:
                array.base.madvise(mmap.MADV_DONTNEED)

    def copy_page(self, source: int, target: int) -> None:
        """Copy one page of the cache, in every layer."""
        for layer in self._cache:
            layer[target] = layer[source]

    def run(self, spans: Sequence[Span]) -> np.ndarray:
        """Return the logits that follow each span."""
        ends = [span.past + len(span.tokens) for span in spans]
        blocks = [span.blocks[: -(-end // BLOCK)] for span, end in zip(spans, ends, strict=True)]
        row_starts = np.cumsum([0, *(len(span.tokens) for span in spans)])
        indices = {
            "tokens": np.concatenate([span.tokens for span in spans]),
            "positions": np.concatenate([np.arange(span.past, end) for span, end in zip(spans, ends, strict=True)]),
            "last_rows": row_starts[1:] - 1,
            "past": [span.past for span in spans],
            "row_starts": row_starts,
            "blocks": np.concatenate(blocks),
            "block_starts": np.cumsum([0, *map(len, blocks)]),
            "longest": max(ends),
        }
        return self._request.infer({name: np.array(values, np.int32) for name, values in indices.items()})[0]


def compile_model(model: ov.Model, group: int) -> ov.CompiledModel:
    """Compile for this processor. `group` is as in `Graph`."""
    return ov.Core().compile_model(model, "CPU", _OPTIONS | {"DYNAMIC_QUANTIZATION_GROUP_SIZE": group})
