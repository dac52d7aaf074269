"""The real embedded server, with the smallest model. The first run downloads it."""

import json
import os
import subprocess
import sys
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import dspy
import pandas as pd
import psutil
import pytest
from platformdirs import user_cache_path

import pado
from pado.cli.assess import SAMPLE
from pado.models.embedded.process import EmbeddedServer

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = SAMPLE.read_text("utf-8")
ENGINES = sorted({pado.lm(SMALL).engine.server, "llama.cpp"})


@pytest.fixture(params=ENGINES)
def embedded(request):
    with dspy.context(lm=pado.lm(SMALL, engine=request.param)):
        yield dspy.settings.lm


def test_it_answers_as_the_published_weights_do(embedded):
    assert "Paris" in embedded("What is the capital of France?", temperature=0, max_tokens=12)[0]


def test_pado_gives_explained_verdicts(embedded):
    result = pado.PADO("N")(text=TEXT).neuroticism
    assert result.error is None
    assert (result.p_high > 0.5) == (result.level == "high")
    assert result.explanation.endswith(".")


def test_the_text_is_read_once(embedded):
    text = f"Once more. {TEXT}"
    with dspy.context(track_usage=True):
        usage = pado.Probe()(text=text).get_lm_usage()[SMALL]
    assert usage["prompt_tokens"] - usage["prompt_tokens_details"]["cached_tokens"] < usage["prompt_tokens"] / 4


def test_the_engines_agree():
    evidence = []
    for engine in ENGINES:
        with dspy.context(lm=pado.lm(SMALL, engine=engine)):
            profile = pado.Probe()(text=TEXT)
        evidence.append([profile[trait].evidence for trait in pado.Trait])
    assert evidence[0] == pytest.approx(evidence[-1], abs=0.15)


def test_batching_and_a_full_cache_change_no_answer():
    model = pado.lm(SMALL, context=1024)
    prompts = [f"{index // 2} {TEXT * 2}\nWhat is on day {index}?" for index in range(12)]

    def ask(prompt):
        return model(prompt, temperature=0, max_tokens=1, logprobs=True, top_logprobs=1)[0]["logprobs"]["content"][0][
            "logprob"
        ]

    with ThreadPoolExecutor(12) as pool:
        together = list(pool.map(ask, prompts))
    model.engine.process.stop()
    assert [ask(prompt) for prompt in prompts[::-4]] == pytest.approx(together[::-4], abs=0.1)
    model.engine.process.stop()


def test_a_text_past_the_context_is_read_in_parts(embedded):
    with dspy.context(lm=(model := pado.lm(SMALL, engine=embedded.engine.server, context=1280))):
        profile = pado.ZeroShot("O")(text="1234567☃. " * 115)  # Far more tokens than its length suggests.
    model.engine.process.stop()
    assert profile.openness.level
    assert any("parts" in note for note in profile.notes)


def test_sampling_varies_unless_seeded(embedded):
    def story(**options):
        return embedded("Invent a name for a cat.", temperature=1.5, max_tokens=12, **options)[0]

    assert len({story() for _ in range(4)}) > 1
    assert story(seed=1) == story(seed=1)


def test_it_listens_on_loopback_and_needs_its_key(embedded):
    address = embedded.engine.process.address()
    assert address.startswith("http://127.0.0.1:")
    request = urllib.request.Request(f"{address}/chat/completions", json.dumps({"messages": []}).encode())
    with pytest.raises(urllib.error.HTTPError, match="401"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)


def test_it_starts_offline_without_telemetry_and_dies_with_a_killed_parent(embedded, tmp_path):
    embedded.engine.process.address()
    cache = os.environ.get("PADO_CACHE") or str(user_cache_path("pado"))
    code = f"from {EmbeddedServer.__module__} import *; s = EmbeddedServer({SMALL!r}, {embedded.engine.server!r}, 512)"
    code += "; print(s.address(), flush=True); input()"
    environment = {**os.environ, "HF_HUB_OFFLINE": "1", "PADO_CACHE": cache, "HOME": str(tmp_path), "CI": ""}
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
    ) as parent:
        assert parent.stdout.readline().startswith(b"http")
        (child,) = psutil.Process(parent.pid).children()
        parent.kill()
    for _ in range(100):
        if not child.is_running() or child.status() == psutil.STATUS_ZOMBIE:
            break
        time.sleep(0.1)
    else:
        pytest.fail("the server outlived its parent")
    assert not (tmp_path / "intel").exists()  # Where OpenVINO's telemetry keeps its client id.


def test_a_killed_first_download_and_two_concurrent_ones_leave_a_working_model(tmp_path):
    code = f"from pado.models.embedded.weights import prepare; print(prepare({SMALL!r}, arrays=False))"

    def start():
        environment = {**os.environ, "PADO_CACHE": str(tmp_path)}
        return subprocess.Popen([sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE, text=True)

    with start() as killed:
        while killed.poll() is None and not list(tmp_path.glob("*/download/config.json")):
            time.sleep(0.01)
        killed.kill()
    assert not list(tmp_path.glob("*/model.gguf"))
    (path,) = {process.communicate()[0].strip() for process in [start(), start()]}
    model = pado.lm(path, context=512)
    assert "Paris" in model("What is the capital of France?", temperature=0, max_tokens=12)[0]
    model.engine.process.stop()


def test_a_file_that_is_no_model_gives_one_line(tmp_path):
    (tmp_path / "broken.gguf").write_text("not a model")
    with pytest.raises(pado.ModelError, match=r"could not load .*broken.gguf"):
        pado.assess(SAMPLE, "probe", lm=pado.lm(tmp_path / "broken.gguf"))


def test_two_real_llama_cpp_replicas_survive_losing_one():
    servers = [EmbeddedServer(SMALL, "llama.cpp", 1024) for _ in range(2)]
    servers[1].key = servers[0].key
    model = pado.lm("openai/small", api_base=[server.address() for server in servers], api_key=servers[0].key)
    people = pd.DataFrame({"id": list("abcd"), "text": [f"{name} likes long walks." for name in "abcd"]})
    both = pado.assess(people, pado.Probe("O"), lm=model, concurrency=1)
    servers[0].stop()
    one = pado.assess(people, pado.Probe("O"), lm=model.copy(rollout_id=1), concurrency=1)
    servers[1].stop()
    assert list(both["status"]) == list(one["status"]) == ["ok"] * 4
    assert list(one["openness_evidence"]) == pytest.approx(list(both["openness_evidence"]), abs=0.1)
