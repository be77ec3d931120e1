"""Rendering and interactions that are specific to one page."""

import re
from urllib.parse import urlsplit

import numpy as np
import pytest
from numpy.polynomial import Polynomial

import core
from app.lessons.classification import figures
from core.data.digits import DigitSample
from tests.support.app_driver import AppDriver
from tests.support.lesson_view import LessonView, parse_url_query, strip_markup
from tests.unit.core.test_network import make_overflowing_inputs
from tests.unit.lessons.test_classification import compute_shading_mask

POLYNOMIAL_PATH = "polynomial_overfitting"


def test_home_shows_a_curve_without_errors_and_lists_lessons():
    home = AppDriver()
    (panel,) = home.figures[0].panels
    assert (panel.y.title, home.metrics) == ("Temperature, y", {})
    assert not re.search("MSE|threshold|error", home.text)
    links = [link.proto.page for link in home.app.get("page_link")]
    assert links[1:7] == [
        "polynomial_overfitting",
        "bias_and_variance",
        "classification",
        "choosing_a_model",
        "leakage",
        "double_descent",
    ]


def test_polynomial_defaults():
    page = AppDriver("polynomial_overfitting")
    assert list(page.metrics.values()) == ["0.170", "0.644", "6", "Badly overfitting"]
    assert "Shape 7 has the biggest weight: it is multiplied by −166.0" in page.text


@pytest.mark.parametrize(
    ("degree", "verdict"), [(1, "Too simple"), (3, "About right"), (8, "Mildly overfitting")]
)
def test_degree_changes_the_verdict_but_not_the_y_range(degree, verdict):
    page = AppDriver("polynomial_overfitting", degree=14)
    high_degree_range = page.get_sent_table("axes0").loc[0, ["y0", "y1"]].tolist()
    assert page.set_widget("Degree", degree).metrics["Verdict"] == verdict
    assert page.get_sent_table("axes0").loc[0, ["y0", "y1"]].tolist() == high_degree_range


def test_point_editor_updates_edits_and_new_sample_clears_them():
    def open_editor(page):
        page.app.session_state["editor"] = True
        return page

    page = open_editor(AppDriver("polynomial_overfitting")).run()
    page.find_widget("y").set_value(1.5)
    assert open_editor(page).click("Add it").query == {"edits": "x0.5~1.5"}
    open_editor(page).set_widget("Point", 3)
    assert open_editor(page).click("Remove it").query == {"edits": "3,x0.5~1.5"}
    assert (0.5, 1.5) in zip(*page.result.fits.train, strict=True)
    assert "edits" not in page.click("New sample").query


def test_each_step_introduces_its_terms_and_controls():
    page, new_terms = AppDriver(POLYNOMIAL_PATH, show="points"), ["degree", "validation", "overfit"]
    for main in (["noise"], ["degree"], ["degree", "sticks"]):
        assert not re.search("|".join(new_terms), page.text + " ".join(page.button_labels), re.I)
        assert list(page.parameters.main_controls) == ["show", *main]
        assert new_terms.pop(0) in page.click("Next").text.lower()
    assert "Next →" not in page.button_labels and page.query == {}


def test_first_step_hides_unused_controls():
    page = AppDriver(POLYNOMIAL_PATH, show="points")
    assert not any(map(page.find_widget, ["Degree", "Regularisation", "Basis", "Show each miss"]))


def test_link_shared_from_the_first_step_offers_degree_in_the_next():
    page = AppDriver(POLYNOMIAL_PATH, show="points").click("Share")
    page.find_widget("Hide controls").set_value(True)
    url = page.click("Share").app.code[0].value
    student = AppDriver(urlsplit(url).path.split("/")[-1], **parse_url_query(url))
    assert student.click("Next").find_widget("Degree") and not student.find_widget(
        "Training points"
    )


def test_hidden_step_parameter_advances_only_to_the_curve():
    page = AppDriver(POLYNOMIAL_PATH, show="points", hide="show").click("Next")
    assert len(page.get_layer_table("Fitted curve")) and "Next →" not in page.button_labels


def test_bias_and_variance_adds_one_sample_per_click():
    page = AppDriver("bias_and_variance", samples=2)
    before = page.get_layer_table("Each fit").y
    after = page.click("Measure another").get_layer_table("Each fit").y
    assert after.tolist()[: len(before)] == before.tolist() and len(after) == 2 * len(before)
    assert page.set_widget("Samples drawn", 20).click("Start again").query == {"samples": "1"}


def test_added_point_changes_the_region_for_k_1_but_not_k_15():
    def is_shaded_as_triangle(page):
        triangles = figures.make_regions_and_errors_figure(page.result).panels[0].layers[1]
        return compute_shading_mask(triangles, np.array([[-0.5, 0.6]]))[0]

    page = AppDriver("classification", wrong=0)
    assert is_shaded_as_triangle(page)
    assert not is_shaded_as_triangle(page.click("What does one stray"))
    assert "repeats the one wrong label" in page.text
    assert is_shaded_as_triangle(page.click("Can 15")) and "doesn't repeat" in page.text


def test_neighbour_slider_and_axis_are_reversed():
    page = AppDriver("classification", n_train=10, k=51)
    assert page.find_widget("Neighbours").options == ["9", "7", "5", "3", "1"]
    assert page.figures[0].panels[1].x.reverse and "With 9 neighbours" in page.text


def test_leakage_forecast_is_hidden_until_the_prediction():
    page = AppDriver("leakage", case="future", degree=2, ask=1)
    assert (
        "4.37" not in page.text
        and not page.get_layer_table("Forecast").query("x > 1990").y.notna().any()
    )
    assert "and that's right" in page.click("More than twice").text
    assert list(page.metrics.values()) == ["0.349 ppm", "4.37 ppm"]
    assert page.set_widget("Do it properly", True).metrics["The honest error"] == "0.843 ppm"
    assert "degree 2, scores 0.843 there and 4.37 in real use" in page.text


def test_dated_table_can_hold_out_the_latest_rows():
    assert not AppDriver("your_data", table="auto", columns="weight").find_widget(
        "Hold out the latest rows"
    )
    table = core.sample_table("co2")
    text = "".join(f"{year}-07-01,{co2}\n" for year, co2 in table.itertuples(index=False))
    page = AppDriver("your_data", table="upload").upload(f"date,co2\n{text}".encode())
    assert "This is no forecast" in page.text
    assert "leakage" in [link.proto.page for link in page.app.get("page_link")]
    page.set_widget("Training points", 100).set_widget("Hold out the latest rows", True)
    assert "tests a forecast" in page.text and "Only 32 rows" in page.text
    fit = Polynomial.fit(table.year[:32], table.co2[:32], 2)
    expected = np.sqrt(np.mean((fit(table.year[32:]) - table.co2[32:]) ** 2))
    assert page.csv.validation_rmse[2] == pytest.approx(expected, rel=1e-3)


def test_curve_view_explains_missing_recovery_with_25_points():
    page = AppDriver("double_descent", view="curve", width=400)
    assert "implicit bias" in page.text and "calm it" not in page.text
    assert "even 400 waves don't calm it" in page.click("Does it still calm").text
    assert "calm it" not in page.set_widget("Label noise", 0.0).text


def test_singular_values_defaults():
    page = AppDriver("singular_values")
    assert list(page.metrics.values()) == [
        "0.00123 at width 100",
        "width 100",
        "0.358 at width 400",
    ]
    assert "rank 30" in page.set_widget("Chosen width", 30).text
    assert "down to 0.733" in page.text


def test_noise_comparison_matches_double_descent():
    page = AppDriver("noise_comparison")
    assert page.app.table[0].value["Peak"].tolist() == ["15.6 at width 100", "25.7 at width 100"]
    assert "stops winning at noise 0.19" in page.text
    assert "The widest model wins." in AppDriver("double_descent", noise=0.18).text
    assert "The widest model wins." not in AppDriver("double_descent", noise=0.19).text
    assert len(page.click("Add a level").click("Add a level").app.table[0].value) == 4


def test_network_parameters_are_rounded_to_slider_stops():
    small = {"trials": 1, "n_train": 250}
    page = AppDriver("neural_network", **small, width=100, steps=590, weight_decay=1e-5)
    assert "`width=100" in page.notices.replace("` ", "`") and "rounded to 128" in page.notices
    assert page.metrics == LessonView("neural_network", **small).metrics


@pytest.mark.slow
def test_diverged_training_shows_an_error_and_no_figure(monkeypatch):
    monkeypatch.setattr(DigitSample, "make_inputs", make_overflowing_inputs)
    page = AppDriver("neural_network", seed=41, n_train=250, trials=1)
    assert "Training diverged" in page.notices
    assert (page.figures, page.metrics) == ([], {})


def test_widen_button_reveals_the_peak():
    page = AppDriver("double_descent", max_width=60).click("Widen")
    assert page.metrics["Peak"] == "15.6 at width 100"


def test_equations_render_when_their_expander_opens():
    page = AppDriver("polynomial_overfitting")
    equations = strip_markup(page.parameters.lesson.equations_markdown).strip()
    assert equations not in page.text
    page.app.session_state["maths"] = True
    assert equations in page.run().text
