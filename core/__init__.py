"""The public numerical API of Overfit Lab. See docs/python.md."""

from .data.samples import sample_table
from .experiments.ablations import peak_switch
from .experiments.array_api import fit_polynomial, width_errors
from .experiments.bias_variance import bias_variance
from .experiments.classify import classify
from .experiments.complexity import effective_parameters, infinite_width
from .experiments.cross_validation import cross_validate
from .experiments.descent import descent_curves, double_descent
from .experiments.error_parts import error_parts
from .experiments.fixes import compare_fixes, early_stopping, regularisation
from .experiments.leakage import leakage
from .experiments.more_data import more_data
from .experiments.network import network
from .experiments.polynomial import polynomial
from .experiments.singular import singular_curves, singular_values, spectrum
from .experiments.slice import prediction_slice
from .experiments.table_polynomial import table_polynomial
from .experiments.tabular import table_descent
from .experiments.theory import theory
from .homework import homework_seed
from .settings import (
    ClassifySettings,
    DescentSettings,
    LeakageSettings,
    NetworkSettings,
    PolynomialSettings,
    TableSettings,
)
from .tables.preprocessing import prepare_table
from .tables.reader import read_table
from .work.scheduler import clear_cache

__all__ = [
    "ClassifySettings",
    "DescentSettings",
    "LeakageSettings",
    "NetworkSettings",
    "PolynomialSettings",
    "TableSettings",
    "bias_variance",
    "classify",
    "clear_cache",
    "compare_fixes",
    "cross_validate",
    "descent_curves",
    "double_descent",
    "early_stopping",
    "effective_parameters",
    "error_parts",
    "fit_polynomial",
    "homework_seed",
    "infinite_width",
    "leakage",
    "more_data",
    "network",
    "peak_switch",
    "polynomial",
    "prediction_slice",
    "prepare_table",
    "read_table",
    "regularisation",
    "sample_table",
    "singular_curves",
    "singular_values",
    "spectrum",
    "table_descent",
    "table_polynomial",
    "theory",
    "width_errors",
]
