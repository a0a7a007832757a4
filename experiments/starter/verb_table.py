"""Writes jaxstyle/text/verbs.txt from LemmInflect's dictionary (MIT; from the SPECIALIST Lexicon).

python -m experiments.starter.verb_table > jaxstyle/text/verbs.txt
"""

import csv
import gzip
import re
from collections.abc import Iterator
from importlib import resources

import lemminflect


def lines() -> Iterator[str]:
    yield "# Base, third person, pasts. From LemmInflect (MIT) and the SPECIALIST Lexicon."
    table = resources.files("lemminflect") / "resources/infl_lu.csv.gz"
    rows = csv.reader(gzip.decompress(table.read_bytes()).decode().splitlines())
    verbs = {row[0] for row in rows if row[1] == "verb" and re.fullmatch("[a-z]{2,}", row[0])}
    for verb in sorted(verbs - {"be", "can", "will", "may", "shall", "must", "ought"}):
        forms = lemminflect.getAllInflections(verb, "VERB")
        if "VBZ" in forms and "VBD" in forms:
            line = " ".join([verb, forms["VBZ"][0], *forms["VBD"]])
            if re.fullmatch("[a-z ]+", line):
                yield line


if __name__ == "__main__":
    print(*lines(), sep="\n")
