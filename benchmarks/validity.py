"""Run programs on the test people of a public corpus, and write their predictions to results/. It resumes.

Usage: python benchmarks/validity.py essays|interviews|posts FILE PART... [--skip N] [--limit N] [--run DIR]

  ridge     tfidf, embedding and the two together
  probe     probe and the default stack
  finetune  bert and roberta, for one epoch
  pado      pado and pado-judge, beside probe in a table of their own
  prompted  the other prompted programs, likewise

Supervised programs learn from everyone who is not a test person. The stack's weights come from the people behind the
shipped norms, whose evidence norms.py has stored.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import dspy
import pandas as pd
from norms import GROUPS, RESULTS, development

import pado
from pado.datasets import Corpus, Person, read_corpus, write_table
from pado.optimize.finetuning import FineTuned
from pado.optimize.training import train_stack

MORE_TEST_PEOPLE = {"essays": 253, "interviews": 0, "posts": 60}
RESERVED = 247
RIDGES = ("tfidf", "embedding", "tfidf+embedding")
SLOW = {"pado": ("pado", "pado-judge"), "prompted": ("zero-shot", "one-shot", "cot", "rating", "rating-cot", "bfi10")}
ENCODERS = {"bert": "google-bert/bert-base-uncased", "roberta": "FacebookAI/roberta-base"}


def divide(name: str, corpus: Corpus) -> tuple[list[Person], list[Person]]:
    """Return the training people, those behind the norms first; and the test people, any reserved ones first."""
    others, normed = development(corpus, len(corpus.people)), GROUPS[name][0]
    end = normed + MORE_TEST_PEOPLE[name]
    reserved = set(corpus.people) - set(others)
    return others[:normed] + others[end:], [p for p in corpus.people if p in reserved] + others[normed:end]


def fitted(stack: pado.Stack, name: str, corpus: Corpus, train: list[Person]) -> pado.Stack:
    """Return the stack, fitted with the probe's stored evidence."""
    stored = pd.read_csv(RESULTS / f"development-{name}.csv", dtype={"id": str}).query("program == 'probe-raw'")
    evidence = stored.set_index("id")
    stack, _ = train_stack(
        stack, train, corpus.labels, lambda _, own: evidence.loc[[p.id for p in own]], GROUPS[name][0]
    )
    return stack


def keep(tables: dict[str, pd.DataFrame], file: str) -> None:
    """Add the programs' ids and numbers to a file, with no text and no label."""
    table = pd.concat([own.assign(program=program) for program, own in tables.items()])
    table = table.filter(regex=r"^(program|id|words|status)$|(?<!judge)_level$|_p_high$|_score").round(4)
    if (RESULTS / file).exists():
        earlier = pd.read_csv(RESULTS / file, dtype={"id": str})
        table = pd.concat([earlier, table]).drop_duplicates(["program", "id"], keep="last")
    write_table(table[["program", *table.columns.drop("program")]], RESULTS / file)


def main() -> None:
    """Write the predictions."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", choices=GROUPS)
    parser.add_argument("file", type=Path, help="your copy of the corpus")
    parser.add_argument("parts", nargs="+", choices=["ridge", "probe", "finetune", *SLOW])
    parser.add_argument("--skip", type=int, default=0, help="leave out so many test people at the start")
    parser.add_argument("--limit", type=int, help="stop after this test person")
    parser.add_argument("--run", type=Path)
    arguments = parser.parse_args()
    name, corpus = arguments.name, read_corpus(arguments.file, with_labels=True)
    train, test = divide(name, corpus)
    people = test[arguments.skip : arguments.limit]
    dspy.configure(lm=pado.lm())

    def assess(programs: dict[str, object], people: list[Person]) -> dict[str, pd.DataFrame]:
        own = replace(corpus, people=people)
        return {key: pado.assess(own, {key: program}, run=arguments.run) for key, program in programs.items()}

    def publish(programs: dict[str, object]) -> None:
        tables = assess(programs, people)
        if name == "essays":
            reserved = [person.id for person in test[:RESERVED]]
            keep({key: table[table["id"].isin(reserved)] for key, table in tables.items()}, f"essays-{RESERVED}.csv")
        if name != "essays" or arguments.limit != RESERVED:
            keep(tables, f"{name}-{len(test)}.csv")

    if "ridge" in arguments.parts:
        publish({key: fitted(pado.Stack(key.split("+")), name, corpus, train) for key in RIDGES})
    if "probe" in arguments.parts:
        publish({"probe": "probe", "stack": fitted(pado.Stack(), name, corpus, train)})
    if "finetune" in arguments.parts:
        for key, model in ENCODERS.items():
            publish({key: fitted(pado.Stack([FineTuned(model, epochs=1, window=128)]), name, corpus, train)})
    if slow := [part for part in arguments.parts if part in SLOW]:
        for person in people:  # One by one, so that all programs share one reading of the text.
            for part in slow:
                keep(assess({key: key for key in ("probe", *SLOW[part])}, [person]), f"{name}-{part}.csv")


if __name__ == "__main__":
    main()
