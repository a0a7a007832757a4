"""Random ELMo weights in the published layout, and ELMo in plain NumPy, a sentence at a time."""

import json

import h5py
import numpy as np
from scipy.special import expit


def options(**lstm):
    """Clips tight enough to bind, and words short enough to be cut."""
    usual = {"dim": 10, "projection_dim": 6, "n_layers": 2, "use_skip_connections": True}
    return {
        "lstm": usual | {"cell_clip": 0.8, "proj_clip": 0.7} | lstm,
        "char_cnn": {
            "embedding": {"dim": 3},
            "filters": [[1, 4], [3, 5]],
            "n_highway": 2,
            "max_characters_per_token": 9,
            "activation": "relu",
        },
    }


def weights(options):
    cnn, lstm = options["char_cnn"], options["lstm"]
    size, cells, inputs = lstm["projection_dim"], lstm["dim"], cnn["embedding"]["dim"]
    features = sum(count for _, count in cnn["filters"])
    shapes = {"char_embed": (261, inputs)}
    shapes |= {"CNN_proj/W_proj": (features, size), "CNN_proj/b_proj": (size,)}
    for n, (width, count) in enumerate(cnn["filters"]):
        shapes |= {f"CNN/W_cnn_{n}": (1, width, inputs, count), f"CNN/b_cnn_{n}": (count,)}
    for n in range(cnn["n_highway"]):
        for part in ("carry", "transform"):
            shapes[f"CNN_high_{n}/W_{part}"] = (features, features)
            shapes[f"CNN_high_{n}/b_{part}"] = (features,)
    for direction, n in np.ndindex(2, lstm["n_layers"]):
        own = {"W_0": (2 * size, 4 * cells), "B": (4 * cells,), "W_P_0": (cells, size)}
        shapes |= {_cell(direction, n) + name: shape for name, shape in own.items()}
    rng = np.random.default_rng(0)
    return {name: rng.normal(0, 0.5, shape).astype(np.float32) for name, shape in shapes.items()}


def write(folder, options, weights):
    (folder / "tiny_options.json").write_text(json.dumps(options))
    with h5py.File(folder / "tiny_weights.hdf5", "w") as file:
        file.update(weights)
    return folder


def token_vectors(options, weights, words):
    """The mean of the layers at each word, [words, 2 x size]."""
    spellings = [[256], *(list(word.encode()) for word in words), [257]]
    x = np.array([_word(options["char_cnn"], weights, each) for each in spellings])
    ahead = _direction(options["lstm"], weights, 0, x)
    behind = _direction(options["lstm"], weights, 1, x[::-1])[::-1]
    return np.concatenate([ahead, behind], axis=1)[1:-1]


def _cell(direction, layer):
    return f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell/"


def _word(cnn, w, spelling):
    length = cnn["max_characters_per_token"]
    ids = [258, *spelling[: length - 2], 259, *[260] * length][:length]
    characters, features = w["char_embed"][ids].astype(np.float64), []
    for n, (width, _) in enumerate(cnn["filters"]):
        windows = [characters[i : i + width] for i in range(length - width + 1)]
        responses = np.einsum("pwe,wef->pf", windows, w[f"CNN/W_cnn_{n}"][0])
        features.extend(responses.max(0) + w[f"CNN/b_cnn_{n}"])
    x = np.tanh(features) if cnn["activation"] == "tanh" else np.maximum(features, 0)
    for n in range(cnn["n_highway"]):
        gate, new = (
            x @ w[f"CNN_high_{n}/W_{part}"] + w[f"CNN_high_{n}/b_{part}"]
            for part in ("carry", "transform")
        )
        x = expit(gate) * np.maximum(new, 0) + (1 - expit(gate)) * x
    return x @ w["CNN_proj/W_proj"] + w["CNN_proj/b_proj"]


def _direction(lstm, w, direction, inputs):
    layers, cell_clip, clip = [inputs], lstm["cell_clip"] or np.inf, lstm["proj_clip"] or np.inf
    for n in range(lstm["n_layers"]):
        kernel, bias, projection = (w[_cell(direction, n) + name] for name in ("W_0", "B", "W_P_0"))
        h, c, outputs = np.zeros(lstm["projection_dim"]), np.zeros(lstm["dim"]), []
        for x in layers[-1]:
            i, g, f, o = np.split(np.r_[x, h] @ kernel + bias, 4)
            c = np.clip(expit(f + 1) * c + expit(i) * np.tanh(g), -cell_clip, cell_clip)
            h = np.clip(expit(o) * np.tanh(c) @ projection, -clip, clip)
            outputs.append(h + x if n and lstm["use_skip_connections"] else h)
        layers.append(np.array(outputs))
    return np.mean(layers, axis=0)
