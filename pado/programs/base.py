"""What all programs share: empty and long texts, sync and async, and the shape of the result."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import dspy
from dspy.utils.exceptions import ContextWindowExceededError

from pado.datasets import chunk_text
from pado.errors import InputError, ModelError
from pado.programs.norms import Norms, shipped
from pado.programs.reading import Reading, pool
from pado.programs.steps import Steps, arun, run
from pado.signatures.dialect import offer
from pado.signatures.predictor import Predictor
from pado.traits import Trait, TraitResult, select_traits

SHORT_WORDS = 50
UNCALIBRATED = "uncalibrated: these are the model's raw leanings; `pado fit` makes norms"

_TASK_TOKENS = 1200  # Room beside the text for the task and the reply.
_CHARACTERS_PER_TOKEN = 3.6  # Cautious for English. A part that still overflows is halved.
_CHARACTERS_PER_WORD = 6
_SMALLEST_PART = 400  # Characters.


class Program(dspy.Module):
    """Base of the programs. Call one with `text=`.

    The `dspy.Prediction` has a `TraitResult` under each trait's name, `notes`, and `answers` for questionnaire items.
    A bad reply makes a trait's result missing, with the reason in `error`; a model that cannot be reached raises.

    Args:
        traits: The traits to estimate; all five by default.

    Attributes:
        norms: Norms from `pado fit`. Without them the shipped ones apply, if they are for this model and these prompts.
        reference: The name of the reference group of the norms. By default each text is matched to one by its style.
        chunk_words: Read a text in parts of about so many words and pool them, even if it would fit whole.
        trained_on: Short hashes of the people it was fitted or tuned on, by which `evaluate` refuses to test on them.
    """

    def __init__(self, traits: str | Iterable[str] | None = None) -> None:
        super().__init__()
        self.traits = select_traits(traits)
        self.norms: Norms | None = None
        self.reference: str | None = None
        self.chunk_words: int | None = None
        self.trained_on: list[str] = []

    def forward(self, text: str) -> dspy.Prediction:
        return run(self._predict(text))

    async def aforward(self, text: str) -> dspy.Prediction:
        return await arun(self._predict(text))

    def read(self, text: str) -> Steps[Reading]:
        """Yield the calls about a text that fits the model's context, and return what they show."""
        raise NotImplementedError

    def measure(self, text: str) -> Steps[Reading]:
        """Read a whole text, and apply the norms if there are any."""
        reading = yield from self.read_whole(text)
        if norms := self.active_norms():
            reading.results, group = norms.apply(reading.results, text, self.reference)
            reading.notes.append(group)
            # A trait that was not asked for still enters the removal of the halo, so its failure must show.
            if lost := [trait for trait in norms.traits if trait not in self.traits and reading.results[trait].error]:
                for trait, result in reading.results.items():
                    reading.results[trait] = replace(result, error=result.error or f"normed without {lost[0]}")
        elif any(result.level or result.score for result in reading.results.values()):
            reading.notes.append(UNCALIBRATED)
        return reading

    def active_norms(self) -> Norms | None:
        """Return the norms that belong to the model in use and the prompts as they stand."""
        norms, model = self.norms or shipped(), self.model_name()
        if self.norms and norms.model != model:
            raise ModelError(f"This program's norms are for {norms.model}. Use that model, or fit it again.")
        return norms if norms.model == model and norms.prompts == self.fingerprint() else None

    def fingerprint(self) -> str:
        """Return a hash of all, apart from the model, that shapes the raw evidence: prompts, demos and data."""
        prompts = []
        for _, ask in self.named_sub_modules(Predictor):
            prompt = ask.adapter.format(ask.signature, ask.demos, dict.fromkeys(ask.signature.input_fields, "..."))
            prompts.append([prompt.system, *(message.text for message in prompt.messages)])
        shape = [prompts, self.data(), *filter(None, [self.chunk_words])]
        return hashlib.sha256(json.dumps(shape, sort_keys=True).encode()).hexdigest()

    def settings(self) -> dict[str, Any]:
        """Return the options, for the methods record."""
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        plain = {name: value for name, value in public.items() if isinstance(value, str | int | float)}
        return {"traits": self.traits, **plain} | ({"data": self.data()} if self.data() else {})

    def data(self) -> Any:
        """Return, as plain values, what shapes the evidence beside the signatures and demos."""
        return None

    def read_whole(self, text: str) -> Steps[Reading]:
        """Read a text of any length, in parts if need be."""
        waiting, readings, weights = self.parts(text)[::-1], [], []
        while waiting:
            part = waiting.pop()
            try:
                readings.append((yield from self.read(part)))
                weights.append(len(part))
            except ContextWindowExceededError:
                if not (halves := self.halve(part)):
                    return self.missing("the model's context is too small for this program")
                waiting += halves[::-1]
        reading = pool(readings, weights)
        if len(readings) > 1:
            reading.notes.append(f"read in {len(readings)} parts")
        return reading

    def parts(self, text: str) -> list[str]:
        """Split a text at turns or sentences to fit `chunk_words` and the model's context, if its length is known."""
        sizes = [self.chunk_words * _CHARACTERS_PER_WORD] if self.chunk_words else []
        if context := offer(self.model(), "context"):
            sizes.append(int(max(context - _TASK_TOKENS, context / 4) * _CHARACTERS_PER_TOKEN))
        return chunk_text(text, min(sizes)) if sizes else [text]

    @staticmethod
    def halve(part: str) -> list[str]:
        """Split a part that overflowed, or return nothing if it is too small for that to be the cause."""
        return chunk_text(part, len(part) * 3 // 5) if len(part) >= _SMALLEST_PART else []

    def model(self) -> dspy.BaseLM:
        """Return the model that this program's first call goes to."""
        if lm := next(self.named_sub_modules(Predictor))[1].lm or dspy.settings.lm:
            return lm
        raise ModelError("No model is set. Call dspy.configure(lm=pado.lm()) first, or use pado.assess().")

    def model_name(self) -> str:
        """Return that model as fitted numbers know it: without the provider, and with an embedded model's revision."""
        lm = self.model()
        return offer(lm, "identity", lm.model.split("/", 1)[-1])

    def missing(self, reason: str) -> Reading:
        """Return a reading with no estimate of any trait."""
        return Reading({trait: TraitResult(error=reason) for trait in Trait})

    def _predict(self, text: str) -> Steps[dspy.Prediction]:
        if not isinstance(text, str):
            raise InputError(f"text must be a string, not {type(text).__name__}.")
        text = text.strip()
        reading = (yield from self.measure(text)) if text else self.missing("the text is empty")
        if text and len(text.split(maxsplit=SHORT_WORDS)) < SHORT_WORDS:
            reading.notes.append(f"very short text (under {SHORT_WORDS} words)")
        results = {trait.value: reading.results[trait] for trait in self.traits}
        return dspy.Prediction(**results, answers=reading.answers, notes=reading.notes)
