"""The bias and variance lesson's metrics, captions and figure."""

import pytest

from tests.support.lesson_view import LessonView


def test_low_degree_has_high_bias_and_high_degree_has_high_variance():
    low_degree, high_degree = (
        LessonView("bias_and_variance", degree=1),
        LessonView("bias_and_variance"),
    )
    assert list(low_degree.metrics.values()) == ["0.315", "0.00834", "0.0625", "0.386"]
    assert "Most of the error is bias" in low_degree.text
    assert "Most of the error is variance" in high_degree.text
    assert "lowest at degree 3, though one year's luck can favour another" in high_degree.text
    assert "That curve has more bias and less variance" in high_degree.text


def test_figure_marks_the_error_of_the_selected_degree():
    assert (
        pytest.approx(LessonView("bias_and_variance").get_sent_table("layer1_5").y.max(), abs=1e-3)
        == 1.756
    )
    (label,) = LessonView("bias_and_variance", degree=12).get_sent_table("layer1_4").label
    assert label.endswith("↑")


def test_variance_is_zero_without_label_noise():
    settings = {"noise": 0, "target": "step", "degree": 9}
    polynomial_view, decomposition_view = (
        LessonView("polynomial_overfitting", others=1, **settings),
        LessonView("bias_and_variance", **settings),
    )
    assert polynomial_view.get_layer_table("Other samples").groupby("x").y.std().max() < 1e-9
    assert (
        decomposition_view.metrics["Variance"] == "0"
        and "there is no variance" in polynomial_view.text
    )
    for view in (polynomial_view, decomposition_view):
        assert "same x values" in " ".join(view.paragraphs)
