"""Hugging Face models as outside judges, which never saw the corpus. Needs the `judges` extra."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from jaxstyle.evaluation.task import prose
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files.records import fold

_TOKENS_AT_ONCE = 1024
_GIVE_CAUSAL = "Give a causal language model, such as distilbert/distilgpt2."
_WEIGHTS = ("model.safetensors", "model.safetensors.index.json")


class _Pretrained:
    """A model from the Hub or a folder. Only safetensors are read, and none of its code is run."""

    def __init__(self, name: str, kind: str):
        self.name = name
        try:
            import transformers
        except ImportError:
            raise UserError(
                'Outside judges need the judges extra: run pip install ".[judges]" in a clone.'
            ) from None
        try:
            _require_safetensors(name)
            self._check(transformers.AutoConfig.from_pretrained(name, trust_remote_code=False))
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            self.model, loading = getattr(transformers, kind).from_pretrained(
                name,
                trust_remote_code=False,
                use_safetensors=True,
                dtype="float32",
                output_loading_info=True,
            )
        except (OSError, ValueError) as error:
            raise UserError(f"Cannot load {name}: {str(error).splitlines()[0]}") from error
        if loading["missing_keys"]:
            raise UserError(
                f"{name} is no trained {kind}: it lacks {min(loading['missing_keys'])}."
            )
        self.longest = min(self.tokenizer.model_max_length, _positions(self.model))

    def _check(self, config: Any) -> None:
        """Refuses a model that cannot serve, before its weights are read."""

    def _logits(self, ids: Sequence[list[int]]) -> Iterator[tuple[np.ndarray, Any, Any]]:
        """Runs sentences of equal length together, so that no model needs a padding token."""
        import torch

        lengths_N = np.array([len(each) for each in ids])
        for length in np.unique(lengths_N[lengths_N > 0]):
            rows = np.flatnonzero(lengths_N == length)
            step = max(1, _TOKENS_AT_ONCE // length) if self._batches else 1
            for start in range(0, len(rows), step):
                ids_BxL = torch.tensor([ids[row] for row in rows[start : start + step]])
                with torch.inference_mode():
                    logits = self.model(ids_BxL, attention_mask=torch.ones_like(ids_BxL)).logits
                yield rows[start : start + step], ids_BxL, logits

    @property
    def _batches(self) -> bool:
        return True


class OutsideClassifier(_Pretrained):
    """A sequence classifier. `labels` maps its labels to styles, where their names differ."""

    def __init__(self, name: str, labels: Mapping[str, str] | None = None):
        super().__init__(name, "AutoModelForSequenceClassification")
        renamed = {fold(label): style for label, style in (labels or {}).items()}
        self.labels = [label for _, label in sorted(self.model.config.id2label.items())]
        self.styles = [fold(renamed.get(fold(label), label)) for label in self.labels]

    @property
    def _batches(self) -> bool:
        return self.model.config.pad_token_id is not None  # Decoders refuse batches without one.

    def require(self, style: str) -> None:
        if fold(style) not in self.styles:
            raise UserError(
                f"{self.name} has no label for the style {style!r}. Its labels are "
                f"{', '.join(self.labels)}; say which style each means, as LABEL=STYLE."
            )

    def hits(self, sentences: Sequence[str], style: str) -> np.ndarray:
        """Whether the likeliest label of each sentence is the style. An empty one is a miss."""
        self.require(style)
        ids = self.tokenizer(list(map(prose, sentences)), truncation=True, max_length=self.longest)
        hits_N = np.zeros(len(sentences), bool)
        for rows, _, logits in self._logits(ids["input_ids"]):
            hits_N[rows] = np.array(self.styles)[logits.argmax(-1).numpy()] == fold(style)
        return hits_N & np.array(list(map(bool, sentences)))


class OutsideLanguageModel(_Pretrained):
    """A causal language model."""

    def __init__(self, name: str):
        super().__init__(name, "AutoModelForCausalLM")
        if self._reads_ahead():
            raise UserError(f"{name} is a masked model, which has no perplexity. {_GIVE_CAUSAL}")
        starts = [self.tokenizer.bos_token_id, self.tokenizer.eos_token_id]
        if starts == [None, None]:
            raise UserError(f"{name} is no causal language model: it has no start or end token.")
        self.start: int = next(token for token in starts if token is not None)

    def _check(self, config: Any) -> None:
        if config.is_encoder_decoder:
            raise UserError(f"it is an encoder-decoder. {_GIVE_CAUSAL}")

    def _reads_ahead(self) -> bool:
        """Transformers loads a masked model as a causal one, which then sees what it predicts."""
        ids = np.linspace(0, len(self.tokenizer) - 1, 12, dtype=int).tolist()
        ((_, _, logits),) = self._logits([ids[:8], ids[:4] + ids[8:]])
        return not logits[0, :4].allclose(logits[1, :4], atol=1e-3)

    def surprisals(self, sentences: Sequence[str]) -> np.ndarray:
        """[N, 2]: each sentence's negative log-probability and its number of the model's tokens.

        No end token counts, since these models read documents; an empty output is one end token.
        """
        encoded = self.tokenizer(list(map(prose, sentences)), add_special_tokens=False)
        ids = [[self.start, *(each or [self.start])][: self.longest] for each in encoded.input_ids]
        found_Nx2 = np.array([(0.0, len(each) - 1) for each in ids])
        for rows, ids_BxL, logits in self._logits(ids):
            chosen = logits[:, :-1].log_softmax(-1).gather(-1, ids_BxL[:, 1:, None])
            found_Nx2[rows, 0] = -chosen.sum((1, 2)).numpy()
        return found_Nx2


def _require_safetensors(name: str) -> None:
    """Left to find none by itself, Transformers asks a service on the Hub to convert the model."""
    from transformers.utils import cached_file

    # An adapter names a base of its own, which the look below does not cover.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    found = (cached_file(name, f, _raise_exceptions_for_missing_entries=False) for f in _WEIGHTS)
    if not any(found):
        raise UserError(
            f"found no {_WEIGHTS[0]}, and other weights can run code. If you trust the model, "
            "save it to a folder with Transformers' save_pretrained, and give that."
        )


def _positions(model: Any) -> int:
    """RoBERTa and its kin number positions from after the padding token, so 514 hold 512."""
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    count = getattr(model.config, "max_position_embeddings", None) or _TOKENS_AT_ONCE
    return count if padding is None else count - padding - 1
