"""Check that the shipped norms hold on this processor, by measuring again some of the people behind them.

Usage: python benchmarks/drift.py SIOP_CSV [--people N] [--run DIR]
"""

import argparse
from dataclasses import replace
from pathlib import Path

from norms import development, stored_evidence

import pado
from pado.datasets import read_corpus


def main() -> None:
    """Print how the probe's evidence differs from the stored one, in standard deviations between people."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="your copy of SIOP 2019")
    parser.add_argument("--people", type=int, default=20)
    parser.add_argument("--run", type=Path)
    arguments = parser.parse_args()
    corpus = read_corpus(arguments.file, with_labels=True)
    table = pado.assess(replace(corpus, people=development(corpus, arguments.people)), "probe", run=arguments.run)
    now, then = (own.filter(like="_evidence") for own in (table.set_index("id"), stored_evidence("interviews")))
    gaps = (now - then).dropna() / then.std()
    print(gaps.agg(["count", "mean", "sem", "std"]).T.round(2))


if __name__ == "__main__":
    main()
