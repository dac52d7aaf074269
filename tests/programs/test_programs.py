import asyncio
import math

import dspy
import pytest
from scripted import answer, error, fields_of, prompt_of, reply, text_of, token

import pado
from pado import Trait
from pado.programs.catalog import PROGRAMS

SUNNY, GLOOMY = "A sunny walk.", "A gloomy walk."


def judge_prompts(server):
    return [prompt_of(body) for body in server.requests if "verdict" in fields_of(body)]


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_program_follows_the_text_in_sync_and_async(lm, name):
    program = PROGRAMS[name]()
    high, low = program(text=SUNNY), asyncio.run(program.acall(text=GLOOMY))
    for trait in Trait:
        assert high[trait].error is low[trait].error is None
        if name == "bfi10":  # The same answer to an item and to its reverse cancels.
            assert (high[trait].score, high.answers["bfi10_1"], low.answers["bfi10_1"]) == (3, 4, 2)
        elif name.startswith("rating"):
            assert (high[trait].score, low[trait].score) == (4, 2)
        else:
            assert (high[trait].level, low[trait].level) == ("high", "low")


@pytest.mark.parametrize("name", ["pado", "probe", "zero-shot", "one-shot", "cot"])
def test_probabilities_come_from_tokens_and_every_call_starts_with_the_text(lm, server, name):
    assert PROGRAMS[name]()(text=SUNNY).openness.p_high == pytest.approx(1 / (1 + math.exp(-1.5)))
    assert len({body["messages"][0]["content"] for body in server.requests}) == 1
    assert all(prompt_of(body).startswith(f"<text>\n{SUNNY}\n</text>") for body in server.requests)


def test_pado_makes_three_calls_for_each_chosen_trait(lm, server):
    profile = pado.PADO("E")(text=SUNNY)
    assert len(server.requests) == 3
    assert "openness" not in profile
    assert profile.extraversion.high_view in judge_prompts(server)[0]
    assert profile.extraversion.explanation == f"The evaluation of {SUNNY}."


@pytest.mark.parametrize("name", PROGRAMS)
def test_levels_and_scores_without_norms_are_marked(lm, name):
    assert any("uncalibrated" in note and "pado fit" in note for note in PROGRAMS[name]("O")(text=SUNNY).notes)


def test_the_order_of_explanations_is_random_but_reproducible(lm, server):
    def orders(seed):
        server.requests.clear()
        pado.PADO(seed=seed)(text=SUNNY)
        return ["Analysis A (its author is high" in prompt for prompt in sorted(judge_prompts(server))]

    seen = [orders(seed) for seed in (0, 0, 1, 2)]
    assert seen[0] == seen[1]
    assert len({tuple(order) for order in seen}) > 1


def test_both_orders_cancel_a_judge_who_favours_the_first(lm, server):
    def biased(body):
        if "verdict" in fields_of(body):
            first = "sunny " * 3 if "A (its author is high" in prompt_of(body) else "gloomy " * 2
            return answer({**body, "messages": [{"content": prompt_of(body).replace(SUNNY, first, 1)}]})

    server.script = biased
    assert pado.PADO("O", both_orders=True)(text=SUNNY).openness.evidence == pytest.approx((3.5 - 1.5) / 2)


def test_the_judge_keeps_its_own_model_through_an_optimisers_reset(lm, server):
    pado.PADO("O", judge_lm=pado.lm("openai/judge", api_base=server.url)).reset_copy()(text=SUNNY)
    assert [body["model"] for body in server.requests] == ["gpt-4o-mini", "gpt-4o-mini", "judge"]


def test_the_published_procedure_puts_the_persona_first(lm, server):
    result = pado.PaperPADO("N")(text=SUNNY).neuroticism
    explainer, _, judge = server.requests
    assert "You worry a great deal" in explainer["messages"][0]["content"]
    assert (judge["temperature"], judge["max_tokens"]) == (0, 512)
    assert not {"response_format", "logprobs"} & set(judge)
    assert (result.level, result.p_high) == ("high", None)


def test_personas_come_from_a_file_or_a_model(lm, server, tmp_path):
    written = pado.Induce()(trait="openness", level="low", keywords="stolid").persona
    assert "stolid" in prompt_of(server.requests[0])
    (tmp_path / "mine.toml").write_text(f'[Openness]\nLow = "{written}"')
    pado.PADO("O", personas=tmp_path / "mine.toml")(text=SUNNY)
    assert written in prompt_of(server.requests[2])
    with pytest.raises(pado.InputError, match="opennes'"):
        pado.PADO(personas={"opennes": {"low": "x"}})


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (reply('{"verdict": "high"}', "length"), "cut off"),
        (reply("I would rather not say."), "no valid verdict"),
        (reply(None, refusal="No."), "refused"),
        (reply("", "content_filter"), "content filter"),
        (error(400, "flagged by the content management policy", "content_filter"), "refused"),
    ],
)
def test_a_bad_reply_is_missing_with_its_reason(lm, server, bad, reason):
    server.script = lambda body: bad if "trait is openness" in prompt_of(body) else None
    profile = pado.ZeroShot()(text=SUNNY)
    assert (profile.openness.level, profile.openness.p_high) == (None, None)
    assert reason in profile.openness.error
    assert profile.neuroticism.level == "high"
    assert len(server.requests) == 5


@pytest.mark.parametrize("refused", ["logprobs", "response_format", "temperature"])
def test_an_option_that_the_server_refuses_is_dropped_once(lm, server, refused):
    server.script = lambda body: error(400, f"Unsupported parameter: {refused}") if refused in body else None
    result = pado.ZeroShot()(text=SUNNY).neuroticism
    assert result.level == "high"
    assert (result.p_high is None) == (refused == "logprobs")
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    "make", [pado.lm, lambda *name, **options: dspy.LM(*name, "chat", cache=False, api_key="x", **options)]
)
def test_reasoning_models_get_no_option_that_they_refuse(server, make):
    with dspy.context(lm=make("openai/gpt-5-mini", api_base=server.url)):
        assert pado.PADO("O")(text=SUNNY).openness.level == "high"
        assert pado.Probe()(text=GLOOMY).openness.score == 2
    assert len(server.requests) == 4
    assert not {"temperature", "logprobs", "max_tokens", "max_completion_tokens"} & set().union(*server.requests)


def test_a_model_that_turns_out_to_think_gets_room(lm, server):
    server.script = lambda body: (
        reply("<think>Hmm", "length") if "max_tokens" in body else reply("<think>high?</think>low")
    )
    assert pado.ZeroShot("O")(text=SUNNY).openness.level == "low"


def test_the_probe_generates_nothing_and_cancels_a_leaning_to_yes(lm, server):
    server.script = lambda body: reply("Yes", "length", [token("Yes", {"Yes": 0.9, "No": 0.1})])
    result = pado.Probe("O", questions={"openness": {"high": ["Any poems?"], "low": ["Any chores?"]}})(
        text=SUNNY
    ).openness
    assert (result.level, result.p_high) == (None, 0.5)
    assert "even" in result.error
    assert [(body["max_tokens"], body["top_logprobs"]) for body in server.requests] == [(1, 20)] * 2


def test_without_probabilities_the_probe_rates_in_one_call(lm, server):
    server.script = lambda body: answer({**body, "logprobs": False})
    results = [pado.Probe()(text=text).openness for text in (SUNNY, GLOOMY)]
    assert [(result.level, result.score, result.p_high) for result in results] == [("high", 4, None), ("low", 2, None)]
    assert len(server.requests) == 3


def refuse_long(body):
    if len(prompt_of(body)) > 9000:
        return error(400, "This model's maximum context length is 3000 tokens", "context_length_exceeded")


def cut_long(body):
    if len(prompt_of(body)) > 9000:
        return {**answer(body), "usage": {"prompt_tokens": 2048, "completion_tokens": 1, "total_tokens": 2049}}


@pytest.mark.parametrize("script", [refuse_long, cut_long])
def test_a_long_text_is_split_at_sentences_and_none_is_lost(lm, server, script):
    server.script = script
    text = " ".join(f"Sentence number {index} is here." for index in range(900)) + " So gloomy, gloomy, gloomy, gloomy."
    profile = pado.ZeroShot("O")(text=text)
    parts = [text_of(body) for body in server.requests if len(prompt_of(body)) <= 9000]
    assert " ".join(parts) == text
    assert all(part.endswith(".") for part in parts)
    assert profile.openness.evidence == pytest.approx(0.5 - 4 * len(parts[-1]) / sum(map(len, parts)))
    assert f"read in {len(parts)} parts" in profile.notes


def test_a_failed_part_is_not_silently_left_out(server):
    server.script = lambda body: reply("?") if "gloomy" in text_of(body) else None
    with dspy.context(lm=pado.lm("openai/small", api_base=server.url, context=1024)):
        assert pado.ZeroShot("O")(text="A sunny day. " * 200 + GLOOMY).openness.level is None
    assert len(server.requests) > 2


def test_empty_and_short_texts(lm, server):
    assert pado.PADO()(text=" \n").openness.error == "the text is empty"
    assert not server.requests
    assert "very short" in " ".join(pado.Rating()(text=SUNNY).notes)
    assert "very short" not in " ".join(pado.Rating()(text=SUNNY * 30).notes)


def test_a_questionnaire_from_a_file_is_scored_by_its_key(lm, server, tmp_path):
    rows = [f"Statement {index},extraversion,{1 if index < 15 else -1}" for index in range(20)]
    (tmp_path / "mine.csv").write_text("\n".join(["text,trait,key", *rows]))
    profile = pado.Questionnaire(inventory=tmp_path / "mine.csv")(text=SUNNY)
    assert profile.extraversion.score == pytest.approx((15 * 4 + 5 * 2) / 20)
    assert len(profile.answers) == 20


def test_a_prompt_that_only_happens_to_fill_a_power_of_two_is_not_split(lm, server):
    def count(body):
        tokens = 1024 + 2 * prompt_of(body).count("\n-")
        return {**answer(body), "usage": {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}}

    server.script = count
    assert "parts" not in " ".join(pado.ZeroShot("O")(text="A perfectly sunny afternoon. " * 170).notes)


def test_the_probe_rates_when_a_server_hides_the_start_of_a_thought(lm, server):
    server.script = lambda body: reply("", "length") if "max_tokens" in body else None
    assert pado.Probe()(text=SUNNY).openness.score == 4


def test_an_error_about_an_option_that_has_worked_changes_nothing_for_later_people(lm, server):
    server.script = lambda body: (
        error(400, "generation did not match the schema") if "gloomy" in text_of(body) else None
    )
    assert [pado.ZeroShot("O")(text=text).openness.level for text in (SUNNY, GLOOMY, SUNNY)] == ["high", None, "high"]
    assert all("response_format" in body for body in server.requests)
