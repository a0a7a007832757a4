import pytest

from jaxstyle.runtime.errors import UserError
from jaxstyle.text import audit, datasets


def texts(prefix, count):
    return [f"{prefix}{i}" for i in range(count)]


def test_the_audit_accounts_for_every_sentence():
    corpus = datasets.from_texts(
        {"a": [*texts("a", 100), "a1", "A1", "both", "?"], "b": [*texts("b", 400), "both"]}
    )
    audit.require_trainable(corpus)
    assert [" ".join(line.split()) for line in audit.describe(corpus).splitlines()] == [
        "Sentences train dev",
        "style: a 90 10",
        "style: b 360 40",
        "Left out of train: 2 duplicates, 1 under two labels, 0 also in dev or test.",
        "Rows skipped: 1 (no words).",
        "Imbalance: 'b' is 4.0 times the size of 'a'.",
        "'a' has few sentences. Expect weak rewrites below about 2,000.",
    ]


@pytest.mark.parametrize(
    ("examples", "message"),
    [(texts("a", 5) * 100, "'a' has 5 distinct .* at least 50"), (texts("b", 99), "two labels")],
)
def test_too_little_data_is_refused_with_the_cause(examples, message):
    with pytest.raises(UserError, match=message):
        audit.require_trainable(datasets.from_texts({"a": examples, "b": texts("b", 99)}))
