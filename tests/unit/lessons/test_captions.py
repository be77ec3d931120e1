"""Captions and metrics at fixed settings, including those where a generic caption is false."""

import numpy as np
import pytest

import core
from app.lessons.common.polynomial_analysis import judge_fit
from tests.support import reference_solvers
from tests.support.lesson_view import LessonView
from tests.support.sampling import mark_slow_except_every

SECOND_DESCENT = "basis=legendre&placement=spread&target=step&max_degree=100"
# The phrases that each URL's text must contain.
EXPECTED_PHRASES = {
    "bias_and_variance?noise=0": ["Hardly anything misses"],
    "bias_and_variance?noise=0&degree=1": ["All of the error is bias"],
    "double_descent": [
        "The widest model wins.",
        "training error is zero",
        "run from 1.91 to 5,312, with a mean of 578",
        "would settle at 0.122",
        "0.442, which beats every model below the threshold",
        "implicit bias",
        "benign overfitting",
    ],
    "double_descent?features=gaussian&noise=0&trials=3": ["The peak is "],
    "double_descent?features=gaussian&trials=4": ["only 25% of their true size"],
    "double_descent?max_width=60": ["too soon to show a whole peak: at width 60"],
    "double_descent?noise=0.3": ["A small model wins."],
    "double_descent?noise=1": ["3.9 times worse than guessing the mean"],
    "double_descent?ridge=1e-3": ["training error at the threshold is 0.013"],
    "double_descent?ridge=1e-4": ["halves again. Regularisation holds"],
    "double_descent?trials=1": ["The lines show a single repetition"],
    "double_descent?view=curve&noise=0&width=14": ["almost exactly on the true pattern"],
    "double_descent?view=curve&seed=61&width=15": ["It swings far from the pattern"],
    "noise_comparison": ["test error still reaches 14.0 at width 100"],
    "noise_comparison?levels=0,1": ["all of the peak is there without any label noise"],
    "noise_comparison?target=linear&frequency=0.3&trials=3": ["noise makes nearly all of the peak"],
    "polynomial_overfitting": [
        "never rises",
        "by luck. Against the true pattern, degree 3 is best",
        "learned their noise",
    ],
    f"polynomial_overfitting?{SECOND_DESCENT}&degree=1": ["Degree 1 is too simple"],
    f"polynomial_overfitting?{SECOND_DESCENT}&degree=13": ["Degree 13 is badly overfitting"],
    f"polynomial_overfitting?{SECOND_DESCENT}&degree=14": ["Degree 14 is badly overfitting"],
    "polynomial_overfitting?degree=100&placement=spread&basis=legendre": [
        "73.3 at the threshold, so this is a second descent"
    ],
    "polynomial_overfitting?degree=100&placement=spread&basis=powers": ["has not recovered"],
    "polynomial_overfitting?degree=15&n_train=100": ["huge weights alone don't"],
    "polynomial_overfitting?noise=0&degree=15": ["Degree 15 is about right"],
    "polynomial_overfitting?noise=0&target=step&degree=11": ["swings away from the pattern"],
    "polynomial_overfitting?ridge=1": ["that of degree 6 with no regularisation is only"],
    "polynomial_overfitting?ridge=1e-3": ["from 0.2143 at degree 4 to 0.2187 at degree 5"],
    "polynomial_overfitting?seed=17&degree=5": ["Degree 5 is badly overfitting"],
    "singular_values?noise=0": ["that alone makes a peak in test error of 14.0"],
    "three_fixes?fix=compare&trials=2": ["they use 500 extra ones"],
    "three_fixes?model=polynomial&fix=ridge": ["the curve stays down. At degree 14"],
    "three_fixes?model=polynomial&fix=ridge&target=linear&noise=0": ["each degree, the"],
    "your_data?n_train=5&trials=1": ["barely better than guessing"],
}
# Each of these needs its own full-size fit or network.
SLOW_EXPECTED_PHRASES = {
    "double_descent?features=relu&frequency=0.5&n_test=200": ["best reliable model below"],
    "double_descent?features=relu&inputs=2&n_test=200": [
        "width 100, are beyond the computer's precision."
    ],
    "double_descent?inputs=1": [
        "From width 12 to 400 some features are too alike",
        "No winner can be named",
    ],
    "double_descent?n_train=400": ["back up, to 39.6 at width 400"],
    "neural_network?view=widen&steps=1": ["no clear peak"],
    "noise_comparison?frequency=10&n_test=200": ["no width beats guessing the mean"],
    "noise_comparison?n_train=400&levels=0,0.15": ["back up, to 1.86 at width 400"],
    "singular_values?n_train=5": ["something is still unexplained"],
    "three_fixes": [
        "going from 50 to 100 examples takes test error from 1.12 up to its peak of 15.6"
    ],
    "three_fixes?fix=compare&width=1": ["No fix helps"],
    "three_fixes?fix=ridge": ["each width, the peak is gone"],
    "three_fixes?fix=stop&frequency=0.1": ["the very end would give a test error of 3.59"],
    "three_fixes?frequency=10&n_test=500": ["guessing the mean, which has a test error of 1.14"],
    "three_fixes?frequency=10&n_test=500&fix=compare": ["doesn't beat guessing the mean"],
    "three_fixes?inputs=1&n_train=50&width=200&trials=1": ["every fit is beyond"],
    "three_fixes?inputs=2&trials=3": ["may hide a peak"],
    "your_data": ["The result leans on a fast ripple"],
    "your_data?ripple=0&table=auto&columns=cylinders,weight": ["left out of the contest"],
    "your_data?table=auto": ["worth having. Test error climbs"],
    "your_data?table=auto&ripple=0": ["Only in shape: the widest model is worse than guessing"],
}


@pytest.mark.parametrize(
    "url",
    [
        *EXPECTED_PHRASES,
        *(pytest.param(url, marks=pytest.mark.slow) for url in SLOW_EXPECTED_PHRASES),
    ],
)
def test_text_contains_the_expected_phrases(url):
    view, phrases = LessonView(url), (EXPECTED_PHRASES | SLOW_EXPECTED_PHRASES)[url]
    assert [phrase for phrase in phrases if not view.has_text(phrase)] == [], view.text


@pytest.mark.parametrize(
    ("url", "phrase"),
    [
        ("double_descent", "beats guessing"),
        ("double_descent?noise=0", "benign"),
        ("double_descent?noise=0.3", "Why does it generalise"),
        ("double_descent?ridge=1e-3", "training error is zero"),
        pytest.param("double_descent?inputs=1", "training error is zero", marks=pytest.mark.slow),
        ("double_descent?features=gaussian&trials=4", "settle"),
        ("polynomial_overfitting?ridge=1e-3", "never rises"),
        ("polynomial_overfitting?noise=0&target=step&degree=11", "their noise"),
    ],
)
def test_text_omits_a_phrase_that_would_be_false(url, phrase):
    assert phrase not in LessonView(url).text


def test_descent_metrics_follow_the_noise_level():
    assert LessonView("double_descent", noise=0).metrics["Peak"] == "14.0 at width 100"
    assert LessonView("double_descent", noise=0.3).metrics["Widest model"] == "0.963 at width 400"


def test_caption_reports_the_largest_residual_of_the_prediction():
    view = LessonView("double_descent")
    max_residual = abs(
        view.get_layer_table("Prediction", 1).y - view.get_layer_table("True pattern", 1).y
    ).max()
    assert f"misses the true pattern by up to {max_residual:.2f}" in view.text


def test_verdict_does_not_improve_with_excessive_ridge():
    view = LessonView("polynomial_overfitting?degree=15")
    verdicts = [
        view.replace_query(ridge=ridge).metrics["Verdict"] for ridge in (1e-4, 1e-2, 0.1, 1.0)
    ]
    assert verdicts == ["Mildly overfitting", *["Too simple"] * 3]
    table_view = LessonView("your_data?table=auto&columns=weight&degree=15&points=200&ridge=1")
    assert table_view.metrics["Verdict"] == "Too simple"


@pytest.mark.parametrize("seed", mark_slow_except_every(4, range(20)))
def test_polynomial_verdict_matches_its_definition(seed):
    candidate_ridges, current_ridge = [0, 1e-6, 1e-4, 1e-2], [0, 0, 1e-4, 3e-3, 1][seed % 5]
    sample = core.polynomial(core.PolynomialSettings(seed=seed))

    def compute_errors(degree, ridge):
        weights = reference_solvers.fit_polynomial(
            2 * sample.train[0] - 1, sample.train[1], degree, ridge
        )
        splits = (sample.train, sample.validation)
        return [
            np.sqrt(np.mean((np.polyval(weights[::-1], 2 * x - 1) - y) ** 2)) for x, y in splits
        ]

    table = {
        (d, r): compute_errors(d, r) for d in range(16) for r in {*candidate_ridges, current_ridge}
    }
    min_validation_error = min(validation for _, validation in table.values())
    for degree in range(13):
        settings = {
            r: core.PolynomialSettings(degree, seed=seed, ridge=r)
            for r in {*candidate_ridges, current_ridge}
        }
        judgement = judge_fit(
            {r: core.polynomial(settings_at_ridge) for r, settings_at_ridge in settings.items()},
            current_ridge,
        )
        train, validation = table[degree, current_ridge]
        assert (judgement.verdict == "about right") == (validation <= 1.25 * min_validation_error)
        if judgement.better_fit:
            assert (
                table[judgement.better_fit.degree, judgement.better_fit.ridge][1] < validation / 1.2
            )
        if validation > 2 * train and any(
            1.25 * table[d, current_ridge][1] < validation for d in range(degree)
        ):
            assert "overfitting" in judgement.verdict
        if judgement.verdict == "too simple":
            assert (
                judgement.better_fit.degree > degree or judgement.better_fit.ridge < current_ridge
            )


def test_polynomial_peak_is_independent_of_n_train():
    peaks = {
        LessonView(f"three_fixes?model=polynomial&degree=16&n_train={count}").metrics[
            "Test error at its peak"
        ]
        for count in (15, 16, 40)
    }
    assert peaks == {"6.31 million with 16 points"}


def test_peak_is_unknown_if_max_width_equals_the_threshold():
    assert LessonView("double_descent?max_width=100").metrics["Peak"].startswith("can't tell")


def test_unreliable_polynomial_has_no_validation_error():
    view = LessonView("polynomial_overfitting", degree=80, n_train=200)
    assert "beyond the computer's precision" in view.text
    assert view.metrics["Validation error"] == "can't tell"
