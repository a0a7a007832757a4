"""Styles as Gaussian statistics of vectors, and affine maps between them.

Works on any `[N, D]` vectors. Fitting happens in float64 on the host; `neutralize`, `stylize` and
`apply` are pure functions for `jit`, `vmap`, `pmap` and `grad`.
"""

from jaxstyle.style.distances import distance, distance_floor
from jaxstyle.style.maps import MAP_KINDS, Map, apply, fit_map
from jaxstyle.style.operators import Style, fit, from_covariance, neutralize, stylize
from jaxstyle.style.statistics import Moments, merge, moments

__all__ = [
    "MAP_KINDS",
    "Map",
    "Moments",
    "Style",
    "apply",
    "distance",
    "distance_floor",
    "fit",
    "fit_map",
    "from_covariance",
    "merge",
    "moments",
    "neutralize",
    "stylize",
]
