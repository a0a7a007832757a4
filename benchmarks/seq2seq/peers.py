"""The same base in other engines, each set up for speed.

Untrained, BART copies its input, which is as long as a rewrite and so takes the same work.
"""

import os
import time
from collections.abc import Callable, Sequence

import ctranslate2
import numpy as np
import peft
import torch
import transformers

from jaxstyle.text.pairs import Pair

Rewrite = Callable[[Sequence[str]], list[str]]
_GENERATED = 64  # Sentences in a batch of Transformers'.
_SPARE_TOKENS = 8


def converted(base: str, folder: str) -> str:
    model = transformers.BartForConditionalGeneration.from_pretrained(base)
    model.config.normalize_before = False  # The converter asks for it.
    converter = ctranslate2.converters.TransformersConverter(base)
    converter.load_model = lambda *_, **__: model
    return converter.convert(folder, force=True)


def with_ctranslate2(base: str, folder: str, kind: str, batch_tokens: int, workers: int) -> Rewrite:
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    threads = {"inter_threads": workers, "intra_threads": (os.cpu_count() or 1) // workers}
    engine = ctranslate2.Translator(folder, compute_type=kind, **threads)

    def rewrite(texts: Sequence[str]) -> list[str]:
        sources = list(map(tokenizer.convert_ids_to_tokens, tokenizer(list(texts)).input_ids))
        results = engine.translate_batch(
            sources,
            [["<s>"]] * len(sources),
            beam_size=1,
            max_batch_size=batch_tokens,
            batch_type="tokens",
            max_decoding_length=max(map(len, sources)) + _SPARE_TOKENS,
        )
        ids = [tokenizer.convert_tokens_to_ids(each.hypotheses[0]) for each in results]
        return tokenizer.batch_decode(ids, skip_special_tokens=True)

    return rewrite


def with_transformers(base: str, dtype: str) -> Rewrite:
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    model = transformers.BartForConditionalGeneration.from_pretrained(base, dtype=dtype).eval()

    def rewrite(texts: Sequence[str]) -> list[str]:
        ordered, outputs = sorted(texts, key=len), []
        for start in range(0, len(texts), _GENERATED):
            inputs = tokenizer(
                ordered[start : start + _GENERATED], padding=True, return_tensors="pt"
            )
            longest = inputs.input_ids.shape[1] + _SPARE_TOKENS
            ids = model.generate(**inputs, num_beams=1, no_repeat_ngram_size=0, max_length=longest)
            outputs += tokenizer.batch_decode(ids, skip_special_tokens=True)
        return outputs

    return rewrite


def pairs_a_second(
    base: str, pairs: Sequence[Pair], rank: int, size: int, dtype: str, steps: int
) -> float:
    """Of PEFT's adapters on every linear layer, with no dropout, in batches of like lengths."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    calm = dict.fromkeys(("dropout", "attention_dropout", "activation_dropout"), 0.0)
    model = transformers.BartForConditionalGeneration.from_pretrained(base, dtype=dtype, **calm)
    config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    model = peft.get_peft_model(model, config).train()
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], fused=True)
    ordered = sorted(pairs, key=lambda pair: len(pair.source) + len(pair.target))
    middles = ((np.arange(steps) + 0.5) / steps * (len(pairs) - size)).astype(int).tolist()
    seconds = []
    for first in middles[-1:] + middles:
        start, own = time.monotonic(), ordered[first : first + size]
        sides = {"text": [p.source for p in own], "text_target": [p.target for p in own]}
        inputs = tokenizer(**sides, padding=True, return_tensors="pt")
        inputs["labels"][inputs["labels"] == tokenizer.pad_token_id] = -100
        model(**inputs).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        seconds.append(time.monotonic() - start)
    return size * steps / sum(seconds[1:])
