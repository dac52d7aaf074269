"""Rebuild the shipped norms, and the development figures beside them. It takes about 40 minutes, and resumes.

Usage: python benchmarks/norms.py ESSAYS_CSV SIOP_CSV MYPERSONALITY_CSV

The people are drawn by a hash of their ids. None is among the essays in results/essays-test-ids.txt or in SIOP's Dev
split, which are kept for testing.
"""

import argparse
import hashlib
from dataclasses import replace
from pathlib import Path

import dspy
import numpy as np
import pandas as pd

import pado
from pado.datasets import Corpus, Person, read_corpus, write_table
from pado.optimize.norming import Sample, fit_norms
from pado.programs.norms import SHIPPED, Norms

RESULTS = Path(__file__).parent / "results"
GROUPS = {
    "essays": (220, "students' stream-of-consciousness essays (Pennebaker and King 1999)"),
    "interviews": (150, "written answers to job-interview questions (SIOP 2019)"),
    "posts": (80, "Facebook users' status updates (myPersonality, Celli et al. 2013)"),
}
FOLDS = 5


def development(corpus: Corpus, count: int) -> list[Person]:
    """Return the people of a corpus that the norms come from."""
    reserved = {*(RESULTS / "essays-test-ids.txt").read_text().split(), *(corpus.splits or {}).get("test", ())}
    people = [person for person in corpus.people if person.id not in reserved]
    return sorted(people, key=lambda person: hashlib.sha256(person.id.encode()).hexdigest())[:count]


def stored_evidence(name: str) -> pd.DataFrame:
    """Return the probe's evidence for the people behind a group's norms, by id."""
    table = pd.read_csv(RESULTS / f"development-{name}.csv", dtype={"id": str})
    return table.query("program == 'probe-raw'").set_index("id")


def part(sample: Sample, chosen: np.ndarray) -> Sample:
    """Return some of a sample's people."""
    return replace(
        sample, texts=[sample.texts[index] for index in np.flatnonzero(chosen)], evidence=sample.evidence[chosen]
    )


def normed(norms: Norms, text: str, evidence: np.ndarray) -> dict[str, object]:
    """Return one person's columns of the result table."""
    raw = {trait: pado.TraitResult(evidence=value) for trait, value in zip(pado.Trait, evidence, strict=True)}
    results = norms.apply(raw, text)[0]
    names = ("level", "p_high", "score", "score_low", "score_high")
    return {f"{trait}_{name}": getattr(result, name) for trait, result in results.items() for name in names}


def main() -> None:
    """Write the norms, and for each person predictions from norms that were fitted without them."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in GROUPS:
        parser.add_argument(name, type=Path)
    corpora = {name: read_corpus(path, with_labels=True) for name, path in vars(parser.parse_args()).items()}
    lm, probe, traits = pado.lm(), pado.Probe(), list(pado.Trait)
    samples, ids = [], {}
    for name, (count, description) in GROUPS.items():
        people = development(corpora[name], count)
        table = pado.assess(replace(corpora[name], people=people), probe, lm=lm)
        # Essays has no 1-5 scores, so its group borrows those of myPersonality.
        labels = corpora["posts" if name == "essays" else name]
        scores = labels.labels.loc[
            labels.splits["train"] if labels.splits else slice(None), [f"{t}_score" for t in traits]
        ]
        evidence = table[[f"{trait}_evidence" for trait in traits]].to_numpy()
        samples.append(Sample(name, description, [person.text for person in people], evidence, scores.to_numpy(float)))
        ids[name] = list(table["id"])
    with dspy.context(lm=lm):
        owner = probe.model_name(), probe.fingerprint()
    SHIPPED.write_text(fit_norms(samples, traits, *owner).model_dump_json() + "\n")

    places = [np.arange(len(sample.texts)) % FOLDS for sample in samples]
    crossed = [
        fit_norms([part(sample, place != fold) for sample, place in zip(samples, places, strict=True)], traits, *owner)
        for fold in range(FOLDS)
    ]
    for sample, place in zip(samples, places, strict=True):
        unseen = fit_norms([other for other in samples if other is not sample], traits, *owner)
        rows = []
        for person, text, evidence, fold in zip(ids[sample.name], sample.texts, sample.evidence, place, strict=True):
            raw = {
                f"{t}_{name}": value
                for t, e in zip(traits, evidence, strict=True)
                for name, value in (("level", "high" if e > 0 else "low"), ("evidence", e))
            }
            programs = {
                "probe": normed(crossed[fold], text, evidence),
                "probe-foreign-norms": normed(unseen, text, evidence),
                "probe-raw": raw,
            }
            rows += [{"program": program, "id": person, **columns} for program, columns in programs.items()]
        write_table(
            pd.DataFrame(rows).sort_values("program", kind="stable").round(4),
            RESULTS / f"development-{sample.name}.csv",
        )


if __name__ == "__main__":
    main()
