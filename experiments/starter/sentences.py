"""A corpus's sentences as people write them, which is how pairs were written for them."""

import re

from jaxstyle.methods.seq2seq.prose import of_text

# Li et al.'s Amazon corpus has a space for each apostrophe, and its own word for a number.
_AMAZON = [(r"n t\b", " n't"), (r"(?<=\w) (s|m|d|re|ve|ll)\b", r" '\1"), ("num_num", "_num_")]


def written_out(text: str, corpus: str) -> str:
    if corpus == "li_amazon":
        for pattern, spelling in _AMAZON:
            text = re.sub(pattern, spelling, text)
    return of_text(text)
