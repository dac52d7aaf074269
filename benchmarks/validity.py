"""Run programs on the test people of a public corpus, and write their predictions to results/. It resumes.

Usage: python benchmarks/validity.py essays|interviews|posts FILE PART... [--limit N] [--run DIR]

  ridge     tfidf, embedding and the two together
  probe     probe and the default stack
  finetune  bert and roberta, for one epoch
  pado      pado and pado-judge, beside probe
  prompted  the written baselines, beside probe

Each table is named for its corpus and its number of people, and all its programs have the same people.
Supervised programs learn from everyone who is not a test person. The stack's weights come from the people behind the
shipped norms, whose evidence norms.py has stored.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import dspy
import pandas as pd
from norms import GROUPS, RESULTS, development, stored_evidence

import pado
from pado.datasets import Corpus, Person, read_corpus, write_table
from pado.optimize.finetuning import FineTuned
from pado.optimize.training import train_stack

MORE_TEST_PEOPLE = {"essays": 253, "interviews": 0, "posts": 60}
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
    evidence = stored_evidence(name)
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
    parser.add_argument("--limit", type=int, help="use only the first so many test people")
    parser.add_argument("--run", type=Path)
    arguments = parser.parse_args()
    name, corpus = arguments.name, read_corpus(arguments.file, with_labels=True)
    train, test = divide(name, corpus)
    people = test[: arguments.limit]
    dspy.configure(lm=pado.lm())

    def publish(programs: dict[str, object], group: list[Person] = people) -> None:
        own = replace(corpus, people=group)
        tables = {key: pado.assess(own, {key: program}, run=arguments.run) for key, program in programs.items()}
        keep(tables, f"{name}-{len(people)}.csv")

    if "ridge" in arguments.parts:
        publish({key: fitted(pado.Stack(key.split("+")), name, corpus, train) for key in RIDGES})
    if "probe" in arguments.parts:
        publish({"probe": "probe", "stack": fitted(pado.Stack(), name, corpus, train)})
    if "finetune" in arguments.parts:
        for key, model in ENCODERS.items():
            publish({key: fitted(pado.Stack([FineTuned(model, epochs=1, window=128)]), name, corpus, train)})
    if slow := [key for part in arguments.parts for key in SLOW.get(part, ())]:
        for person in people:  # One by one, so that all programs share one reading of the text.
            publish({key: key for key in ("probe", *slow)}, [person])


if __name__ == "__main__":
    main()
