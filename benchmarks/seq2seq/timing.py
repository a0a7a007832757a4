"""How rewriting is timed."""

import time
from collections.abc import Callable, Sequence

CT2_SETTINGS = ((2048, 1), (1024, 2))  # Tokens in a batch, and batches at once. The best counts.
Texts = dict[str, list[str]]  # By target style.


def rate(rewrite: Callable[[Sequence[str], str], list[str]], texts: Texts) -> float:
    """Sentences a second, raw text to raw text."""
    start = time.monotonic()
    count = sum(len(rewrite(own, target)) for target, own in texts.items())
    return count / (time.monotonic() - start)


def some(texts: Texts, share: int) -> Texts:
    return {target: own[::share] for target, own in texts.items()}


def peer_rates(
    rewrite: Callable[[Sequence[str]], list[str]], sets: dict[str, Texts], share: int = 1
) -> dict[str, float]:
    """Of a peer, which takes no target, on one in `share` of each set, after warming up."""
    first, *_ = sets.values()
    rewrite(next(iter(first.values()))[:32])
    return {n: rate(lambda own, _: rewrite(own), some(t, share)) for n, t in sets.items()}


def best(tried: Sequence[dict[str, float]]) -> dict[str, float]:
    return {name: max(each[name] for each in tried) for name in tried[0]}
