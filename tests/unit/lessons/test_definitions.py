"""Properties of every lesson definition."""

import pytest

from tests.support.lesson_variants import ALL_LESSONS, get_lesson_key

# The values of `figure=` in released links, by lesson key, with the main figure first.
RELEASED_FIGURE_IDS = {
    "polynomial_overfitting-": ["fit_and_errors", "weights"],
    "bias_and_variance-": ["fits_and_parts"],
    "classification-": ["regions_and_errors"],
    "choosing_a_model-": ["choosing"],
    "choosing_a_model-penguins": ["choosing"],
    "leakage-": ["picture"],
    "double_descent-": ["errors", "prediction"],
    "double_descent-curve": ["fit_and_errors", "waves"],
    "double_descent-axis": ["both_axes"],
    "singular_values-": ["fragility", "nudge", "spectrum", "switches"],
    "noise_comparison-": ["levels", "parts", "noise_map"],
    "three_fixes-": ["errors", "every_size"],
    "three_fixes-polynomial": ["errors", "every_size"],
    "neural_network-": ["learning", "width_and_steps"],
    "your_data-auto": ["errors"],
}


@pytest.mark.parametrize("key", RELEASED_FIGURE_IDS)
def test_figure_ids_keep_their_released_values(key):
    (lesson,) = (lesson for lesson in ALL_LESSONS if lesson.key == key)
    assert [figure.id for figure in lesson.figures] == RELEASED_FIGURE_IDS[key]


@pytest.mark.parametrize("lesson", ALL_LESSONS, ids=get_lesson_key)
def test_sliders_that_move_the_peak_have_previews(lesson):
    labels = "Training examples", "Frequency spread", "Regularisation"
    sliders = {name for name, setting in lesson.parameters.items() if setting.label in labels}
    assert sliders <= {preview.name for preview in lesson.slider_previews}


def test_lessons_with_one_settings_class_share_defaults():
    defaults = {}
    for lesson in filter(lambda lesson: lesson.shares_settings, ALL_LESSONS):
        for name, setting in lesson.parameters.items():
            if name not in lesson.defaults:
                assert (
                    defaults.setdefault((lesson.settings_class, name), setting.default)
                    == setting.default
                )
