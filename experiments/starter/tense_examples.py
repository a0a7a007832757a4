"""The starter's examples of tense: a seeded choice of sentences that covers many verbs."""

import collections
import csv
import gzip
import heapq
import random
import re
from collections.abc import Mapping, Sequence
from importlib import resources

from experiments.starter.tense_pairs import TENSES, Reading, readings
from experiments.starter.tense_verbs import MODALS, forms, lemmas

Example = tuple[str, str, str, str]  # Source, target, and the style of each.

MAX_WORDS = 35
REVIEWS = ("shen_yelp", "li_amazon")  # Large and informal, so only a few of theirs are parsed.
LOOKED_AT, PARSED = 30_000, 3_500  # Of each of those.
UNCHANGED, VERBLESS, MODAL, SUBSTITUTED = 0.05, 0.02, 0.04, 0.33  # Shares of the examples.
IRREGULAR_TIMES = 3  # In each direction.

_INTRANSITIVE = (
    "arise creep cling dwell fall flee fly kneel leap lie rise shine shrink sink sit sleep slide "
    "speak spring stand stride strive swim weep come go slink sneak dive arrive emerge linger "
    "vanish appear depart die exist occur remain stumble wander proceed persist prevail"
)
_FIRST_PERSON = re.compile(r"\b(I|my|me|you)\b", re.IGNORECASE)


def examples(
    sentences: Mapping[str, Sequence[str]], count: int = 9_000, seed: int = 0
) -> list[Example]:
    """At most `count`, half in each direction, from prose by the name of its corpus."""
    rng = random.Random(seed)
    found = list(readings(candidates(sentences, rng)))
    verbless = [r for r in found if not r.verbs][: round(count * VERBLESS)]
    modal = [r for r in found if _has_modal(r) and len(r.tenses) == 1 and len(r.verbs) > 1]
    modal = modal[: round(count * MODAL)]
    plain = [r for r in found if r.tenses and not _has_modal(r)]
    chosen = modal + _varied(plain, count - len(verbless) - len(modal))
    rng.shuffle(chosen)
    cut = round(len(chosen) * UNCHANGED)
    same = [r for r in chosen[:cut] if len(r.tenses) < 2]
    changed = [r for r in chosen[:cut] if len(r.tenses) == 2] + chosen[cut:]
    made = []
    for n, reading in enumerate(sorted(same, key=lambda r: r.tenses) + verbless):
        to = TENSES[2 * n >= len(same)] if reading.verbs else TENSES[n % 2]
        made.append((reading.written(to), reading.written(to), _other(to), to))
    # The present is the commoner, so some of its sentences are targets and not sources.
    changed.sort(key=lambda r: {"past": 0, "present": 2}.get(" ".join(r.tenses), 1))
    half = len(changed) // 2
    for to, part in [("present", changed[:half]), ("past", changed[half:])]:
        stand_ins = _stand_ins(rng, to)
        rng.shuffle(part)
        left = round(len(part) * SUBSTITUTED)
        counts = collections.Counter(verb.lemma for r in part for verb in r.verbs)
        for reading in part:
            if left and (new := _substituted(reading, stand_ins, counts)):
                reading, left = new, left - 1
            mixed = len(reading.tenses) == 2
            source = reading.written([v.tense for v in reading.verbs] if mixed else _other(to))
            made.append((source, reading.written(to), _other(to), to))
    made = [e for e in made if max(len(e[0].split()), len(e[1].split())) <= MAX_WORDS]
    rng.shuffle(made)
    return made


def candidates(sentences: Mapping[str, Sequence[str]], rng: random.Random) -> list[str]:
    """Those worth parsing. Of two that begin or end alike, as IMDb's pairs do, one is kept."""
    kept, seen = [], set[tuple[str, ...]]()
    for name, every in sorted(sentences.items()):
        texts = [every[n] for n in rng.sample(range(len(every)), min(len(every), LOOKED_AT))]
        texts = [t for t in texts if 3 <= len(t.split()) <= MAX_WORDS and t.count('"') % 2 == 0]
        if name in REVIEWS:
            counts = collections.Counter(word for t in texts for word in _inflected(t))
            texts = [t for t in texts if len(t.split()) >= 8]
            texts.sort(key=lambda t: -sum(counts[word] ** -0.3 for word in _inflected(t)))
            texts = texts[:PARSED]
        for text in texts:
            words = text.lower().split()
            ends = {("first", *words[:5]), ("last", *words[-4:])}
            if not ends & seen:
                kept.append(text)
            seen |= ends
    rng.shuffle(kept)
    return kept


def _inflected(text: str) -> list[str]:
    """Words that look like finite verbs, without a parse."""
    after = re.findall(r"\b(?:i|he|she|it|we|they|that|which|who) (?=([a-z]+))", text.lower())
    return [word for word in after if word not in lemmas(word).get("VERB", (word,))]


def _other(tense: str) -> str:
    return TENSES[tense == "past"]


def _has_modal(reading: Reading) -> bool:
    return any(verb.lemma in MODALS.values() for verb in reading.verbs)


def _varied(found: Sequence[Reading], count: int) -> list[Reading]:
    """Greedily, those whose verbs are the rarest so far, in long sentences of the third person."""
    counts = collections.Counter[str]()

    def cost(reading: Reading) -> float:
        worth = sum((1 + counts[verb.lemma]) ** -0.4 for verb in reading.verbs)
        return -worth * len(reading.text) ** 0.5 / (2 if _FIRST_PERSON.search(reading.text) else 1)

    heap = sorted((cost(reading), n) for n, reading in enumerate(found))
    chosen: list[Reading] = []
    while heap and len(chosen) < count:
        old, n = heapq.heappop(heap)
        if (new := cost(found[n])) > old:
            heapq.heappush(heap, (new, n))
        else:
            chosen.append(found[n])
            counts.update(verb.lemma for verb in found[n].verbs)
    return chosen


def _stand_ins(rng: random.Random, to: str) -> dict[str, list[str]]:
    """Dictionary verbs by frame, to be taken from the end, where the irregular ones are."""
    table = resources.files("lemminflect") / "resources/infl_lu.csv.gz"
    rows = csv.reader(gzip.decompress(table.read_bytes()).decode().splitlines())
    words = {row[0] for row in rows if row[1] == "verb" and re.fullmatch("[a-z]{3,}", row[0])}
    pasts = {w: known[0] for w in sorted(words - {"have"}) if (known := forms(w))}
    irregular = [w for w, past in pasts.items() if not past.endswith("ed") or len(past) <= len(w)]
    regular = [w for w in pasts if w not in irregular][to == "past" :: 2]
    irregular = [w for w in irregular if pasts[w].isalpha()]
    queue = rng.sample(regular, len(regular))
    queue += rng.sample(irregular, len(irregular)) * IRREGULAR_TIMES
    alone = _INTRANSITIVE.split()
    return {
        "transitive": [w for w in queue if w not in alone and pasts[w] != w],
        "unmarked": [w for w in queue if pasts[w] == w],  # "cut" shows its tense only as "cuts".
        "intransitive": [w for w in queue if w in alone],
    }


def _substituted(
    reading: Reading, stand_ins: dict[str, list[str]], counts: collections.Counter[str]
) -> Reading | None:
    """With other verbs in place of common ones, where the frames allow it."""
    verbs = []
    for verb in reading.verbs:
        unmarked = stand_ins["unmarked"] if verb.third and verb.frame == "transitive" else []
        if (queue := unmarked or stand_ins.get(verb.frame)) and counts[verb.lemma] > 3:
            counts[verb.lemma] -= 1
            lemma = queue.pop()
            past, singular = forms(lemma) or ("", "")
            # The dictionary has a few odd entries, such as "wrought" in every tense.
            if singular in (f"{lemma}s", f"{lemma}es", f"{lemma[:-1]}ies", f"{lemma}{lemma[-1]}es"):
                present = singular if verb.third else lemma
                verb = verb._replace(past=past, present=present, lemma=lemma)
        verbs.append(verb)
    return Reading(reading.text, verbs) if verbs != reading.verbs else None
