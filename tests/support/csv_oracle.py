"""Recompute a lesson's analysis from its exported CSV, independently of the lesson's code.

Each `check_*` function takes a `LessonView`, its result, and its CSV as a DataFrame.
"""

import io

import numpy as np
import pandas as pd

from app.formatting import format_error, format_percent
from app.lessons.common.exports import export_csv
from app.state import PageState

TIE_RATIO = 1.0101  # Errors is_within_one_se 1% of each other are tied.
ZERO_TOLERANCE = 1e-8


def assert_matches_csv(view):
    if check := CHECKS_BY_PATH.get(view.parameters.lesson.path):
        check(view, view.result, view.csv)


def assert_matches_export(printed_csv, parameters):
    """Assert that a downloaded script's output matches the exported CSV on reliable rows."""
    actual = pd.read_csv(io.StringIO(printed_csv))
    expected = pd.read_csv(io.StringIO(export_csv(PageState(parameters))))
    assert list(actual) == list(expected) and len(actual) == len(expected)
    is_reliable = (
        actual.pop("reliable") & expected.pop("reliable") if "reliable" in actual else slice(None)
    )
    assert len(actual[is_reliable]) >= len(actual) / 4
    pd.testing.assert_frame_equal(
        actual[is_reliable], expected[is_reliable], rtol=1e-4, atol=1e-5, check_dtype=False
    )


def has_peak_at(errors, position, threshold=-np.inf):
    errors = errors.clip(lower=1e-16)
    min_fall_ratio = 1.25 if abs(position - threshold) <= max(2, threshold / 10) else 2
    return errors[position] >= max(
        2 * errors.loc[:position].min(), min_fall_ratio * errors.loc[position:].min()
    )


def check_polynomial(view, result, table):
    table, degree = table.query("reliable").set_index("degree"), view.parameters["degree"]
    errors = table.validation_rmse.clip(lower=1e-9 * table.validation_rmse[0])
    verdict, better_fit = result.judgement.verdict, result.judgement.better_fit
    assert result.fits.best_degree == errors.idxmin()
    assert (verdict == "imprecise") == (degree not in errors)
    if degree in errors and "Validation error" in view.metrics:
        expected = format_error(table.validation_rmse[degree], table.validation_rmse[0])
        assert view.metrics["Validation error"] == expected
    if verdict in ("about right", "recovered"):  # Another ridge may have a lower minimum.
        assert errors[degree] <= max(1.25 * errors.min(), 0.05 * errors[0])
    elif degree in errors:
        assert better_fit.validation_rmse < errors[degree]
    if not view.parameters["ridge"]:
        assert (np.diff(table.train_rmse) <= 1e-3 * table.train_rmse[0]).all()


def check_descent_analysis(analysis, table):
    table = table.query("reliable").set_index("width")
    errors, threshold = table.test_mse, analysis.threshold
    small, widest = errors[errors.index < threshold].min(), errors.get(analysis.max_width, np.nan)
    if analysis.winner == "level":
        assert max(small, widest) <= TIE_RATIO * max(min(small, widest), 1e-16)
    elif analysis.winner != "unknown":
        assert (widest < small) == (analysis.winner == "widest") and analysis.max_width > threshold
    if small > 1e-16:
        assert np.isclose(analysis.best_small.value, small)
    if analysis.peak:
        assert has_peak_at(errors, analysis.peak.x, threshold)
        assert np.isclose(analysis.peak.value, errors[analysis.peak.x])
    if analysis.shape in ("flat", "regularised"):
        assert not any(has_peak_at(errors, width) for width in errors.index)
    if analysis.local_maximum:
        assert errors[analysis.local_maximum.x] >= errors.loc[errors.idxmin() :].max() / TIE_RATIO
    if analysis.interpolates:
        assert table.train_mse.loc[threshold:].max() < ZERO_TOLERANCE


def check_double_descent(view, result, table):
    if view.parameters["view"] == "experiment":
        return check_descent_analysis(result.analysis, table)
    if view.parameters["view"] == "axis":
        measure = table.query("reliable")[
            "effective" if result.parameters["measure"] == "effective" else "weight_norm"
        ]
        is_decreasing = table.reliable.iloc[-1] and measure.max() > 1.15 * measure.iloc[-1]
        assert ("The curve doubles back" in view.figures[0].summary) == is_decreasing
        return None
    row = table.set_index("width").loc[view.parameters["width"]]
    if row.reliable:  # The plotted curve and the errors come from different solvers.
        x, labels = result.sample.test
        residuals = (
            result.predict(result.weights, x) - labels[0] - view.parameters["noise"] * labels[1]
        )
        assert np.isclose(np.mean(residuals**2), row.test_mse, rtol=1e-3)
        assert "It passes through every point" not in view.text or row.train_mse < ZERO_TOLERANCE
    return None


def check_singular_values(view, result, table):
    table, analysis = table.query("reliable").set_index("width"), result.analysis
    if analysis.minimum:
        assert table.smallest.idxmin() == analysis.minimum.x
        assert np.isclose(table.smallest.min(), analysis.minimum.value)
    if analysis.max_sensitivity and analysis.max_sensitivity.x in table.index:
        assert (
            table.noise_weight_change[analysis.max_sensitivity.x] == table.noise_weight_change.max()
        )


def check_noise_comparison(view, result, table):
    for noise, rows in table.groupby("noise"):
        check_descent_analysis(result.analyses[noise], rows)
        assert np.allclose(rows.filter(like="_share").dropna().sum(axis=1), 1)
        if result.winning_noise_ranges is not None:
            widest_wins = any(low <= noise <= high for low, high in result.winning_noise_ranges)
            assert widest_wins == (result.analyses[noise].winner == "widest")


def check_three_fixes(view, result, table):
    analysis, fix = result.analysis, view.parameters["fix"]
    size = view.parameters.get_effective_value(
        "width" if "width" in view.parameters.values else "degree"
    )
    rows = table[table.reliable & (table["size"] == size)]
    if fix == "compare":
        errors = rows.set_index("fix").test_error
        if answer := result.story.question.answer:
            assert errors.drop("none", errors="ignore").idxmin() == answer.lower()
            assert "more data" in errors and not errors.min() >= errors.get("none", np.nan)
    elif fix == "data":
        errors = rows.set_index("examples").test_error
        assert not analysis.current or np.isclose(
            analysis.current.value, errors[view.parameters["n_train"]]
        )
        assert not analysis.peak or has_peak_at(errors, analysis.peak.x)
        assert not analysis.is_overfitting_resolved or analysis.current.value > 2 * errors.iloc[-1]
    elif rows.validation_error.min() > ZERO_TOLERANCE:
        assert np.isclose(analysis.best.value, rows.test_error[rows.validation_error.idxmin()])
        assert np.isclose(analysis.last.value, rows.test_error.iloc[-1])


def check_your_data(view, result, table):
    if "degree" in table:
        check_polynomial(view, result.polynomial, table)
    else:
        check_descent_analysis(result.analysis, table)
        assert np.isclose(result.get_model_errors()["A straight line"], table.straight_line[0])


def check_bias_and_variance(view, result, table):
    assert np.allclose(table.total, table.bias_squared + table.variance + table.noise)
    if view.parameters["along"] == "degree" and result.dominant_component:
        row = table.iloc[view.parameters["degree"]]
        assert row.reliable and row[result.dominant_component] > row.total / 2


def check_choosing_a_model(view, result, table):
    step = view.parameters["step"]
    if step == "many":
        row = table.set_index("models").loc[view.parameters["models"]]
        assert "flatters it" not in view.text or row.test_mse > row.validation_mse
        assert table.validation_mse.is_monotonic_decreasing
    elif table.mse.min() < ZERO_TOLERANCE:
        return
    elif step == "tries":
        table = table.query("reliable")
        selected_degrees = (
            table.loc[table.groupby(["method", "run"]).mse.idxmin()].groupby("method").degree
        )
        mode_counts = selected_degrees.agg(lambda degrees: degrees.value_counts().max())
        is_more_stable = mode_counts["cross-validation"] > mode_counts["single split"]
        assert ("is steadier" in view.text) == is_more_stable
    else:
        table = table.query("reliable").set_index("degree")
        best = table.mse.idxmin()
        is_within_one_se = table.mse <= table.mse[best] + table.standard_error[best]
        assert (result.best_degree, result.one_se_degree) == (best, is_within_one_se.idxmax())


def list_network_peaks(table, step):
    """Return the widths that meet docs/mathematics.md's rule for a peak, highest error first."""
    rows = list(table[table.step == step].itertuples())
    running_minimum = table[table.step <= step].groupby("width").test_error.min()
    peaks = []
    for before, row, after in zip(rows, rows[1:], rows[2:], strict=False):
        lower_error_rows = [other for other in rows if row.test_error - other.test_error >= 0.03]
        if (
            row.test_error >= max(before.test_error, after.test_error)
            and row.test_error - running_minimum[row.width] >= 0.03
            and any(
                o.width < row.width and o.train_error > row.train_error for o in lower_error_rows
            )
            and any(o.width > row.width and o.train_error < 0.01 for o in lower_error_rows)
            and all(o.train_error >= 0.01 for o in rows if o.width < before.width)
        ):
            peaks.append(row)
    return [row.width for row in sorted(peaks, key=lambda row: -row.test_error)]


def check_neural_network(view, result, table):
    tab, width, step = (view.parameters[name] for name in ("view", "width", "steps"))
    by_step = table[table.width == width].set_index("step")
    by_width = table[table.step == step].set_index("width")
    if tab == "memorise":
        assert view.metrics["Test error"] == format_percent(by_step.test_error[step])
        assert "memorises the exceptions" not in view.text or by_step.memorised[600] > 0.5
    elif tab == "train":
        stop = by_step.validation_error.idxmin()
        assert (
            view.metrics["Where to stop"]
            == f"{format_percent(by_step.test_error[stop])} at step {stop}"
        )
        assert "raises it" not in view.text or by_step.test_error[600] > by_step.test_error[stop]
    else:
        expected = next(iter(list_network_peaks(table, step)), "none")
        assert view.metrics["Peak"].split()[-1] == str(expected)
        interpolating_widths = by_width.index[by_width.train_error < 0.01]
        assert view.metrics["First to fit every label"].split()[-1] == str(
            min(interpolating_widths, default="none")
        )


def check_classification(view, result, table):
    errors = table.set_index("size").test_error
    assert view.metrics["Test error"] == format_percent(errors[result.size])
    current, best = (
        float(format_percent(value)[:-1]) for value in (errors[result.size], errors.min())
    )
    if result.model != "forest" and (best >= 45 or 45 <= current <= best + 2):
        assert view.metrics["Verdict"] == "No use"
    elif result.model != "forest":
        errors_by_flexibility = errors[::-1] if result.model == "neighbours" else errors
        verdict = view.metrics["Verdict"]
        assert (verdict == "About right") == (current <= best + 2)
        assert (
            verdict != "Overfitting"
            or errors_by_flexibility.loc[: result.size].min() == errors.min()
        )
        assert (
            verdict != "Too simple"
            or errors_by_flexibility.loc[result.size :].min() == errors.min()
        )


CHECKS_BY_PATH = {
    "classification": check_classification,
    "neural_network": check_neural_network,
    "bias_and_variance": check_bias_and_variance,
    "choosing_a_model": check_choosing_a_model,
    "polynomial_overfitting": check_polynomial,
    "double_descent": check_double_descent,
    "singular_values": check_singular_values,
    "noise_comparison": check_noise_comparison,
    "three_fixes": check_three_fixes,
    "your_data": check_your_data,
}
