import numpy as np
import pytest

from jaxstyle.recipes import ns
from jaxstyle.runtime.errors import UserError


def test_dropping_keeps_the_sentences_that_the_classifier_is_surest_of(toy_data, toy_model):
    codec = toy_model.methods["ns"].codec
    z = codec.encode(toy_data.train)[toy_data.corpus.train.labels_NxA[:, 1] == 0]
    surest = z[np.argsort(codec.classify(z)[1][:, 1])[: len(z) // 2]]
    half, whole = ns.fit(toy_data, codec, [0.5, 0])
    for fitted, kept in ((whole, z), (half, surest)):
        np.testing.assert_allclose(fitted.style("past").mean, kept.mean(0), atol=5e-3)
        np.testing.assert_allclose(fitted.style("past").covariance, np.cov(kept.T), atol=5e-3)
    assert abs(z.mean(0) - surest.mean(0)).max() > 0.05
    with pytest.raises(UserError, match="Drop rates"):
        ns.fit(toy_data, codec, [1.0])
