"""The graph for processors without VNNI, which runs on those with it too."""

import shutil
from pathlib import Path

import pytest
from scipy.special import softmax
from scipy.stats import entropy
from tokenizers import Tokenizer

from pado.cli.assess import SAMPLE
from pado.models.embedded.weights import prepare

# Importing OpenVINO itself first would load its telemetry.
graph = pytest.importorskip("pado.models.embedded.graph")
network = pytest.importorskip("pado.models.embedded.network")
rotation = pytest.importorskip("pado.models.embedded.rotation")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    copy = tmp_path_factory.mktemp("model") / "arrays"
    source = prepare("HuggingFaceTB/SmolLM2-135M-Instruct", arrays=True)
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("rotat*"))
    (copy / "rotating").mkdir()  # As an interrupted first use leaves it.
    (copy / "rotating/model.layers.0.mlp.up_proj.values.npy").write_bytes(b"cut off")
    return copy


def test_it_predicts_what_floating_point_does(folder):
    text = f"<|im_start|>user\n{SAMPLE.read_text('utf-8')}"
    tokens = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text).ids
    spans = [network.Span(tokens[: 16 * (i + 1)], 0, range(4 * i, 4 * i + 4)) for i in range(8)]
    exact = graph.Graph(folder)
    exact.group = 0
    wanted, got = (softmax(network.Network(g, 32).run(spans), axis=1) for g in (exact, rotation.RotatedGraph(folder)))
    assert 0 < entropy(wanted, got, axis=1).mean() < 0.02


def test_only_processors_without_vnni_get_it(folder):
    if not Path("/proc/cpuinfo").exists():
        pytest.skip("The processor's flags are read from Linux.")
    vnni = {"avx_vnni", "avx512_vnni"} & set(Path("/proc/cpuinfo").read_text().split())
    assert type(rotation.fastest_graph(folder)) is (graph.Graph if vnni else rotation.RotatedGraph)
