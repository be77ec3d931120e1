"""Parameters and pins that carry between tabs and lessons."""

import pytest

from app.classroom.catalog import COURSE
from tests.support.app_driver import AppDriver, get_menu_queries


def follow_menu(page, path):
    query = get_menu_queries(page)[path]
    page.app.switch_page(f"pages/{path}.py")
    page.app.query_params.clear()
    page.app.query_params.update(query)
    return page.run()


def test_pin_persists_across_tabs():
    page = AppDriver("double_descent", trials=2).click("Pin").set_widget("Label noise", 0.2)
    assert "pin" not in page.set_widget("View", "curve").query
    assert page.set_widget("View", "experiment").query == {
        "trials": "2",
        "noise": "0.2",
        "pin": "noise:0.05",
    }


def test_menu_carries_the_pin_within_a_settings_class():
    page = AppDriver("double_descent", n_train=50, pin="n_train:60")
    assert get_menu_queries(page)["noise_comparison"] == {"n_train": "50", "pin": "n_train:60"}


@pytest.mark.slow
def test_three_fixes_shares_parameters_and_pins_except_ridge():
    query = {"n_train": "50", "trials": "2", "pin": "n_train:60"}
    assert get_menu_queries(AppDriver("double_descent", **query))["three_fixes"] == query
    assert (
        get_menu_queries(AppDriver("three_fixes", ridge=0.01, **query))["double_descent"] == query
    )

    page = AppDriver("polynomial_overfitting", degree=12, noise=0.1)
    page.app.switch_page("pages/three_fixes.py")
    page.app.query_params.clear()
    assert page.run().set_widget("Model", "polynomial").query == {
        "model": "polynomial",
        "degree": "12",
        "noise": "0.1",
    }


def test_pinned_ridge_persists_through_three_fixes():
    page = AppDriver("double_descent", trials=2).click("Pin").set_widget("Regularisation", 1e-3)
    expected = {"ridge": "0.001", "trials": "2", "pin": "ridge:0"}
    assert follow_menu(page, "three_fixes").query == expected
    assert follow_menu(page, "double_descent").query == expected


@pytest.mark.parametrize("view", ["curve", "axis"])
def test_preset_persists_across_tabs(view):
    page = AppDriver("double_descent", noise=0.2, trials=2).click("Does the peak move")
    page.set_widget("View", view).set_widget("View", "experiment")
    assert page.query == {"n_train": "50", "pin": "n_train:100"}


def test_axis_view_does_not_share_its_default_width():
    page = (
        AppDriver("double_descent", trials=2)
        .set_widget("View", "axis")
        .set_widget("Training examples", 50)
    )
    assert get_menu_queries(page)["singular_values"] == {"n_train": "50", "trials": "2"}


def test_switching_model_keeps_the_tab_but_not_the_parameters():
    page = AppDriver("three_fixes", n_train=400, trials=2, width=20).set_widget(
        "Model", "polynomial"
    )
    assert page.query == {"model": "polynomial"}
    assert "Enough data rescues the model" in page.text
    assert "ridge along the diagonal" not in page.text
    assert (
        page.set_widget("Fix", "stop")
        .set_widget("Model", "features")
        .find_widget("Training examples")
        .value
        == 400
    )
    assert page.click("Reset").query == {"fix": "stop"}


def test_links_open_the_curve_view_and_an_empty_query_the_experiment():
    for page in (AppDriver(), AppDriver(COURSE.lessons[4].path)):
        links = {
            page_link.proto.page: page_link.proto.query_string
            for page_link in page.app.get("page_link")
        }
        assert links["double_descent"] == "view=curve"
    assert AppDriver("double_descent").parameters["view"] == "experiment"
    assert get_menu_queries(AppDriver("singular_values", n_train=50))["double_descent"] == {
        "n_train": "50"
    }
