"""Hugging Face models as outside judges, which never saw the corpus. Needs the `judges` extra."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from jaxstyle.runtime.errors import UserError
from jaxstyle.text import tokens
from jaxstyle.text.files.records import fold

_TOKENS_AT_ONCE = 1024
_JOINS_LEFT = re.compile(rf" ({'|'.join(sorted(tokens.CLITICS))}|[.,!?;:%)]+|'')(?= |$)")
_JOINS_RIGHT = re.compile(r"(?<!\S)([($]|``) ")


def prose(sentence: str) -> str:
    """A tokenised sentence as people write it, which is what pretrained models have read."""
    text = _JOINS_RIGHT.sub(r"\1", _JOINS_LEFT.sub(r"\1", sentence))
    text = text.replace(tokens.OPENING_QUOTE, '"').replace(tokens.CLOSING_QUOTE, '"')
    text = re.sub(r"\bi\b", "I", text.replace(tokens.NUMBER, "5"))
    return text[:1].upper() + text[1:]


class _Pretrained:
    """A model from the Hub or a folder. Only safetensors are read, and none of its code is run."""

    def __init__(self, name: str, kind: str):
        try:
            import transformers
        except ImportError:
            raise UserError(
                'Outside judges need the judges extra: run pip install ".[judges]" in a clone.'
            ) from None
        try:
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
        self.name = name
        positions = getattr(self.model.config, "max_position_embeddings", None)
        self.longest = min(self.tokenizer.model_max_length, positions or _TOKENS_AT_ONCE)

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
        starts = [self.tokenizer.bos_token_id, self.tokenizer.eos_token_id]
        if starts == [None, None]:
            raise UserError(f"{name} is no causal language model: it has no start or end token.")
        self.start: int = next(token for token in starts if token is not None)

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
