"""The settings class of each experiment. Field names are also query parameter names."""

from dataclasses import dataclass

from .fields import ValidatedSettings, copy_field, define_field
from .parameter_types import Boolean, Choice, DiscreteRange, LogRange, Range

RIDGE_LABELS = {0.0: "none", 1e-6: "small", 1e-4: "medium", 1e-2: "large"}

_NOISE_RANGE = Range(0.0, 1.0, 0.01, api_limits=(0, 1e6))
_NOISE_HELP = "How far each label strays from the true pattern, as a standard deviation."
_RIDGE_HELP = "A penalty on large weights. The model gives up some training error to stay calm."
_POINT_STOPS = (3, 5, 8, 10, 12, 15, 18, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300)
_SEED_RANGE = Range(0, 999_999, api_limits=(0, 4_000_000_000), use_number_input=True)
_SEED_HELP = "Picks the random sample. The same seed always gives the same numbers."
_TARGET_HELP = "The pattern behind the labels, which the model is trying to find."


@dataclass(frozen=True)
class DescentSettings(ValidatedSettings):
    """Settings of a random-feature model, fitted at every width in several trials.

    Parameters
    ----------
    n_train : int, default 100
        Number of training examples, from 1 to 5,000.
    max_width : int, default 400
        Number of features of the widest model, from 1 to 20,000.
    noise : float, default 0.05
        Standard deviation of the label noise, in label units.
    frequency : float, default 1.0
        Standard deviation of the features' frequencies. Unused by Gaussian features.
    inputs : int, default 5
        Input dimension, from 1 to 200. At most the first three inputs affect the label. Unused by
        Gaussian features, which are their own inputs.
    ridge : float, default 0.0
        Coefficient of ‖w‖², added to the mean squared training error. 0 gives the minimum-norm
        least-squares fit.
    trials : int, default 16
        Number of trials, from 1 to 1,000. Each samples new examples and features.
    seed : int, default 100
        Seed of the first trial. Trial i, counting from 0, uses `seed + i`.
    n_test : int, default 2000
        Number of test examples, from 1 to 50,000.
    target : {"sines", "linear", "step", "bump"}, default "sines"
        True function. Unused by Gaussian features, whose true function is linear.
    features : {"fourier", "relu", "gaussian"}, default "fourier"
        Type of random feature.
    """

    n_train: int = define_field(
        100,
        "Training examples",
        Range(5, 500, 5, api_limits=(1, 5000)),
        "How many labelled examples each model learns from.",
        "size",
    )
    max_width: int = define_field(
        400,
        "Most features",
        Range(10, 2000, api_limits=(1, 20_000)),
        "The width of the widest model. A model has one weight for each of its features.",
        "size",
    )
    noise: float = define_field(0.05, "Label noise", _NOISE_RANGE, _NOISE_HELP)
    frequency: float = define_field(
        1.0,
        "Frequency spread",
        Range(0.1, 10.0, 0.1, api_limits=(1e-6, 1e4)),
        "How quickly the features change with the inputs. Low is smooth, high is wiggly.",
    )
    inputs: int = define_field(
        5,
        "Inputs",
        Range(1, 20, api_limits=(1, 200)),
        "How many numbers describe an example. At most the first three affect its label.",
    )
    ridge: float = define_field(
        0.0, "Regularisation", LogRange(-10, 0, allows_zero=True), _RIDGE_HELP
    )
    trials: int = define_field(
        16,
        "Repetitions",
        Range(1, 64, api_limits=(1, 1000)),
        "How many times the experiment is run, each time with new examples and features.",
        "repetitions",
    )
    seed: int = define_field(100, "Seed", _SEED_RANGE, _SEED_HELP, "seed")
    n_test: int = define_field(
        2000,
        "Test examples",
        Range(100, 5000, api_limits=(1, 50_000)),
        "How many unseen examples each model is scored on.",
        "size",
    )
    target: str = define_field(
        "sines",
        "True function",
        Choice(
            {"sines": "Two waves and a bowl", "linear": "Slope", "step": "Step", "bump": "Bump"}
        ),
        _TARGET_HELP,
    )
    features: str = define_field(
        "fourier",
        "Features",
        Choice({"fourier": "Waves (Fourier)", "relu": "Hinges (ReLU)", "gaussian": "Gaussian"}),
        "The kind of building block that the model adds up. Gaussian ones have an exact theory.",
    )


@dataclass(frozen=True)
class PolynomialSettings(ValidatedSettings):
    """Settings of a polynomial in one input, fitted at every degree on one sample.

    Parameters
    ----------
    degree : int, default 9
        Selected degree, from 0 to 1,000.
    n_train : int, default 15
        Number of training points, from 1 to 5,000, with x in [0, 1].
    noise : float, default 0.25
        Standard deviation of the label noise, in label units.
    ridge : float, default 0.0
        Coefficient of ‖w‖², added to the mean squared training error. The intercept is not
        penalised.
    seed : int, default 4
        Seed of the sample.
    max_degree : int, default 15
        Degrees are fitted up to the larger of `degree` and `max_degree`.
    basis : {"powers", "legendre"}, default "powers"
        Polynomial basis, in u = 2x - 1.
    placement : {"random", "spread"}, default "random"
        Sample x uniformly, or stratified with one point in each of `n_train` equal intervals.
    target : {"sine", "linear", "step", "bump"}, default "sine"
        True function.
    year : int, default 0
        Each value from 1 to 9,999 resamples the training noise and keeps the training x.
    """

    degree: int = define_field(
        9,
        "Degree",
        Range(0, 100, api_limits=(0, 1000), stops=(*range(16), 17, 20, 25, 30, 40, 50, 75, 100)),
        "How flexible the curve is. Degree 1 is a straight line, and each step up allows a bend.",
    )
    n_train: int = define_field(
        15,
        "Training points",
        Range(3, 300, api_limits=(1, 5000), stops=_POINT_STOPS),
        "How many points the curve is fitted to.",
    )
    noise: float = define_field(0.25, "Label noise", _NOISE_RANGE, _NOISE_HELP)
    ridge: float = define_field(
        0.0,
        "Regularisation",
        LogRange(-10, 0, True, RIDGE_LABELS),
        _RIDGE_HELP,
    )
    seed: int = define_field(4, "Seed", _SEED_RANGE, _SEED_HELP, "seed")
    max_degree: int = define_field(
        15,
        "Highest degree charted",
        Range(15, 100, api_limits=(0, 1000)),
        "Where the error chart ends. It always reaches the chosen degree.",
    )
    basis: str = define_field(
        "powers",
        "Basis",
        Choice({"powers": "Powers", "legendre": "Legendre"}),
        "The building blocks of the curve. Both can draw the same curves, with different weights.",
    )
    placement: str = define_field(
        "random",
        "Point placement",
        Choice({"random": "Random", "spread": "Spread"}),
        "Random points leave gaps. Spread points each get an equal stretch of the axis.",
    )
    target: str = define_field(
        "sine",
        "True function",
        Choice({"sine": "Wave", "linear": "Straight line", "step": "Step", "bump": "Bump"}),
        _TARGET_HELP,
    )
    year: int = define_field(
        0,
        "Year",
        Range(0, 9999, use_number_input=True),
        "Each year measures the same training points again, with new noise.",
    )


@dataclass(frozen=True)
class OneInputSettings(ValidatedSettings):
    """Settings of a random-feature model with one input, whose fit can be plotted as a curve.

    Parameters
    ----------
    n_train : int, default 15
        Number of training points, from 1 to 500.
    noise : float, default 0.15
        Standard deviation of the label noise, in label units.
    seed : int, default 56
        Seed of the sample and the features.
    """

    n_train: int = copy_field(PolynomialSettings, "n_train", kind=Range(5, 25, api_limits=(1, 500)))
    noise: float = copy_field(DescentSettings, "noise", default=0.15)
    seed: int = copy_field(DescentSettings, "seed", default=56)


@dataclass(frozen=True)
class TableSettings(ValidatedSettings):
    """Settings for a table: a polynomial for one input, or random features for several.

    Parameters
    ----------
    n_train : int, default 100
        Random features: number of training rows, capped at three quarters of the table. A small
        table is scored by leave-one-out instead.
    max_width : int, default 400
        Random features: number of features of the widest model.
    frequency : float, default 1.0
        Random features: standard deviation of the frequencies on standardised inputs, before
        division by the square root of the number of input columns.
    trials : int, default 16
        Random features: number of random splits.
    degree : int, default 9
        Polynomial: selected degree.
    points : int, default 15
        Polynomial: number of training rows.
    max_degree : int, default 15
        Polynomial: degrees are fitted up to the larger of `degree` and `max_degree`.
    ridge : float, default 0.0
        Coefficient of ‖w‖², added to the mean squared training error.
    seed : int, default 100
        Seed of the first split and its features.
    every_row : bool, default False
        Polynomial: train on all rows and score by leave-one-out. Ignored if `latest`.
    ripple : bool, default True
        Random features: add a low-amplitude, high-frequency cosine to each feature.
    latest : bool, default False
        Polynomial: hold out the quarter of the rows with the largest input.
    """

    n_train: int = copy_field(DescentSettings, "n_train")
    max_width: int = copy_field(DescentSettings, "max_width")
    frequency: float = copy_field(DescentSettings, "frequency")
    trials: int = copy_field(
        DescentSettings, "trials", help="How many random splits of the rows are tried."
    )
    degree: int = copy_field(PolynomialSettings, "degree")
    points: int = copy_field(PolynomialSettings, "n_train")
    max_degree: int = copy_field(PolynomialSettings, "max_degree")
    ridge: float = copy_field(DescentSettings, "ridge")
    seed: int = copy_field(DescentSettings, "seed")
    every_row: bool = define_field(
        False,
        "Train on every row",
        Boolean(),
        "With one input. Each row is then judged by the curve that is fitted to all the others.",
    )
    ripple: bool = define_field(
        True,
        "Ripple in the features",
        Boolean(),
        "Adds a faint, very fast wave to each feature. A wide model can then fit one odd row "
        "without bending its predictions for the rows nearby.",
    )
    latest: bool = define_field(
        False,
        "Hold out the latest rows",
        Boolean(),
        "With one input. The curve learns from earlier rows, and is judged on the last quarter.",
    )


@dataclass(frozen=True)
class NetworkSettings(ValidatedSettings):
    """Settings of a digit classifier with one hidden layer.

    The sliders have few positions, so that the students of a class share cached results.

    Parameters
    ----------
    wrong : float, default 0.15
        Fraction of the training and validation labels that are replaced by another digit.
    n_train : int, default 750
        Number of training images, from 1 to 750.
    weight_decay : float, default 0.0
        L2 coefficient: `weight_decay * w` is added to the mean gradient of each weight w.
    trials : int, default 3
        Number of trials, from 1 to 1,000. Each has a new split and new initial weights.
    seed : int, default 100
        Seed of the first trial. Trial i, counting from 0, uses `seed + i`.
    """

    wrong: float = define_field(
        0.15,
        "Wrong labels",
        Range(0.0, 0.3, 0.05, api_limits=(0, 1)),
        "The share of the digits that it learns from whose label is swapped for another digit.",
    )
    n_train: int = copy_field(
        DescentSettings, "n_train", default=750, kind=Range(250, 750, 250, api_limits=(1, 750))
    )
    weight_decay: float = define_field(
        0.0,
        "Regularisation",
        DiscreteRange(0.0, 3e-3, 1e-4, api_limits=(0, 1e6), stops=(0.0, 3e-4, 1e-3, 3e-3)),
        _RIDGE_HELP,
    )
    trials: int = define_field(
        3,
        "Repetitions",
        Range(1, 8, api_limits=(1, 1000)),
        "How many times it is trained, each time with other digits and starting weights.",
        "repetitions",
    )
    seed: int = copy_field(DescentSettings, "seed")


@dataclass(frozen=True)
class ClassifySettings(ValidatedSettings):
    """Settings of a two-class sample in the square [-1, 1]².

    Parameters
    ----------
    n_train : int, default 200
        Number of training points, from 1 to 5,000.
    wrong : float, default 0.15
        Probability that a label is flipped.
    pattern : {"wave", "circle", "checkerboard", "spiral"}, default "wave"
        True decision boundary.
    seed : int, default 1
        Seed of the sample.
    """

    n_train: int = copy_field(
        PolynomialSettings, "n_train", default=200, kind=Range(10, 500, 10, api_limits=(1, 5000))
    )
    wrong: float = define_field(
        0.15,
        "Wrong labels",
        Range(0.0, 0.4, 0.05, api_limits=(0, 1)),
        "The share of points that are given the other shape by mistake.",
    )
    pattern: str = define_field(
        "wave",
        "True pattern",
        Choice(
            {"wave": "Wave", "circle": "Ring", "checkerboard": "Checkerboard", "spiral": "Spiral"}
        ),
        "Where the two classes really lie.",
    )
    seed: int = copy_field(DescentSettings, "seed", default=1)


@dataclass(frozen=True)
class LeakageSettings(ValidatedSettings):
    """Settings of a data leakage experiment.

    Parameters
    ----------
    case : {"peek", "repeats", "future"}, default "peek"
        Source of the leak: feature selection before cross-validation, one patient in several folds,
        or training on later years. "future" uses real data, and ignores `trials` and `seed`.
    trials : int, default 60
        Number of simulated samples to average over, from 1 to 2,000.
    seed : int, default 100
        Seed of the first trial. Trial i, counting from 0, uses `seed + i`.
    """

    case: str = define_field(
        "peek",
        "Case",
        Choice({"peek": "Peeking", "repeats": "The same patient twice", "future": "The future"}),
        "Three ways to fool yourself.",
    )
    trials: int = copy_field(
        DescentSettings,
        "trials",
        default=60,
        kind=Range(30, 200, 10, api_limits=(1, 2000)),
        help="How many samples of patients the errors are averaged over.",
    )
    seed: int = copy_field(DescentSettings, "seed")


ModelSettings = DescentSettings | PolynomialSettings


def get_highest_degree(settings: PolynomialSettings | TableSettings) -> int:
    """Return the highest degree that is fitted."""
    return max(settings.degree, settings.max_degree)
