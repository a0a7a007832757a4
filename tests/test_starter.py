import pathlib

import pytest

import jaxstyle


@pytest.fixture(scope="module")
def model():
    return jaxstyle.load()


@pytest.mark.parametrize(
    ("text", "to", "expected"),
    [
        ("I won't be back.", "positive", "I will definitely be back."),
        ("The waiter was rude.", "present", "The waiter is rude."),
        ("Best pizza in town!", "negative", "Worst pizza in town!"),
        ("The soup was cold.", "present", "The soup is cold."),
        ("She didn't care.", "present", "She doesn't care."),
        ("Maria is friendly.", "negative,past", "Maria was rude."),
    ],
)
def test_the_starter_model_rewrites_raw_text(model, text, to, expected):
    assert model.transfer([text], to) == [expected]


def test_it_has_both_methods_and_fits_in_the_package(model):
    (output,) = model.transfer(["The food was terrible."], "positive", method="ns")
    assert output.startswith("The food") and model.classify([output], "positive") == ["positive"]
    files = (pathlib.Path(jaxstyle.__file__).parent / "starter").iterdir()
    assert sum(path.stat().st_size for path in files) < 25e6
