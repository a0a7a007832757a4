"""A small generated corpus with a sentiment, a tense, and content that no style may touch."""

import random

NOUNS = {
    "food": "soup pizza salad bread steak pasta curry cake rice fish",
    "people": "waiter manager owner chef host cashier barber driver nurse clerk",
    "places": "room patio lobby garden bar kitchen hall pool shop office",
}
NOUNS = {kind: words.split() for kind, words in NOUNS.items()}
ADJECTIVES = {
    "food": {"negative": ["bland", "stale"], "positive": ["tasty", "fresh"]},
    "people": {"negative": ["rude", "slow"], "positive": ["friendly", "quick"]},
    "places": {"negative": ["dirty", "noisy"], "positive": ["clean", "quiet"]},
}
VERBS = {
    "past": {"be": "was", "seem": "seemed", "negative": "hated", "positive": "loved"},
    "present": {"be": "is", "seem": "seems", "negative": "hate", "positive": "love"},
}
PLACES = ["", "", "here", "there", "downtown", "upstairs", "nearby"]
ATTRIBUTES = {"sentiment": ("negative", "positive"), "tense": ("past", "present")}
MARKERS = {
    **{tense: set(verbs.values()) for tense, verbs in VERBS.items()},
    **{
        mood: {word for each in ADJECTIVES.values() for word in each[mood]}
        | {verbs[mood] for verbs in VERBS.values()}
        for mood in ATTRIBUTES["sentiment"]
    },
}


def sentence(rng, mood, tense):
    verbs, kind = VERBS[tense], rng.choice(sorted(NOUNS))
    thing = f"{rng.choice(['the', 'our', 'their'])} {rng.choice(NOUNS[kind])} {rng.choice(PLACES)}"
    if rng.random() < 0.25:
        text = f"{rng.choice(['i', 'we', 'they'])} {verbs[mood]} {thing}"
    else:
        verb, degree = verbs[rng.choice(["be", "seem"])], rng.choice(["", "", "very", "so"])
        text = f"{thing} {verb} {degree} {rng.choice(ADJECTIVES[kind][mood])}"
    return " ".join(f"{text} {rng.choice('..!')}".split())


def styles_of(text):
    """The styles whose words a sentence holds."""
    return {name for name, words in MARKERS.items() if words & set(text.split())}


def content_of(text):
    return [word for word in text.split() if not any(word in each for each in MARKERS.values())]


def write(root, train=4000, held_out=120):
    """Writes the same sentences as root/sentiment and root/tense, and returns both folders."""
    rng, rows = random.Random(0), {}
    while len(rows) < train + 2 * held_out:
        styles = [rng.choice(each) for each in ATTRIBUTES.values()]
        rows[sentence(rng, *styles)] = styles
    texts = list(rows)
    rng.shuffle(texts)
    splits = {
        "dev": texts[:held_out],
        "test": texts[held_out : 2 * held_out],
        "train": texts[-train:],
    }
    for attribute, styles in ATTRIBUTES.items():
        (root / attribute).mkdir(parents=True)
        for split, chosen in splits.items():
            for style in styles:
                lines = "".join(f"{text}\n" for text in chosen if style in rows[text])
                (root / attribute / f"{split}.{style}.txt").write_text(lines)
    return {attribute: root / attribute for attribute in ATTRIBUTES}
