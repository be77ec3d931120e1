"""Query strings on rendered pages: sharing, hidden controls, predictions and pins."""

import re

import pytest

from app.classroom.catalog import COURSE
from app.lessons.double_descent.definition import DOUBLE_DESCENT
from app.state import PageState
from tests.support.app_driver import AppDriver
from tests.support.lesson_states import list_tab_variants, make_small_parameters
from tests.support.lesson_variants import ALL_LESSONS, get_lesson_key
from tests.support.lesson_view import LessonView, parse_url_query
from tests.support.sampling import mark_slow_except_every


def test_changes_update_the_query_and_reset_clears_it():
    page = AppDriver("double_descent", trials=4).set_widget("Label noise", 0.3).click("New sample")
    assert page.query == {"noise": "0.3", "trials": "4", "seed": "104"}
    assert AppDriver("double_descent", **page.query).metrics == page.metrics
    assert page.click("Reset").query == {}
    assert page.find_widget("Label noise").value == 0.05


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("noise", "nan"),
        ("n_train", "-3"),
        ("seed", ""),
        ("ridge", "1e-99"),
        ("target", "x"),
        ("inputs", "1e999"),
    ],
)
def test_invalid_value_gives_a_notice_and_keeps_other_values(name, text):
    page = AppDriver("double_descent", **{name: text, "max_width": 120})
    assert f"{name}={text}" in page.notices
    assert page.metrics["Widest model"].endswith("at width 120")


def test_off_step_values_and_misspelt_keys_give_notices():
    page = AppDriver(
        "double_descent", trials=2, n_train=37, nosie=0.3, utm_source="mail", ridge=2e-4
    )
    assert "was rounded to 35" in page.notices
    assert "Did you mean `noise`?" in page.notices
    assert "utm" not in page.notices
    assert page.find_widget("Regularisation").value == 2e-4


def test_saved_link_gives_the_same_results():
    saved = (
        "n_train=50&max_width=400&noise=0.05&frequency=1&inputs=5&ridge=0&trials=16&seed=100"
        "&n_test=2000&target=sines&features=fourier&width=100&show_trials=0&show_mean=1"
        "&show_weights=0&log_width=0&pin=n_train:100%3Bnoise:0.15&hide=seed,trials"
    )
    page = AppDriver("double_descent", **parse_url_query("?" + saved))
    assert not page.notices
    assert "Training examples: 100 → 50 · Label noise: 0.15 → 0.05" in page.text
    assert "The peak is a test error of 25.7 at width 100" in page.text
    assert "the test error charted above is 1.12" in page.text


def test_hidden_parameters_are_listed_without_controls():
    page = AppDriver("double_descent", hide="n_train,seed,width", n_train=60, noise=0.2)
    assert page.find_widget("Training examples") is page.find_widget("Chosen width") is None
    assert "Set for you. Training examples: 60 · Seed: 100" in page.text
    assert not [
        label for label in page.button_labels if label == "New sample" or label.endswith("?")
    ]
    page.set_widget("Label noise", 0.5).click("Reset")
    assert (page.query["n_train"], page.query["noise"]) == ("60", "0.2")


@pytest.mark.parametrize("lesson", mark_slow_except_every(5, ALL_LESSONS), ids=get_lesson_key)
def test_text_omits_instructions_for_hidden_controls(lesson):
    instruction_pattern = re.compile(
        r"\b([Mm]ove (a slider|Degree|Train|Nudge)|[Dd]rag |[Pp]ress |"
        r"Turn on|Click|Try (each|a w|less)|Give it|First See|New sample|under From|Change )"
    )
    for parameters in list_tab_variants(make_small_parameters(lesson)):
        page = AppDriver(
            lesson.path, **PageState(parameters, hide=lesson.list_names_except(())).to_query()
        )
        assert not instruction_pattern.search(page.text), instruction_pattern.search(page.text)
        assert (
            "\x02"
            not in page.text + AppDriver(lesson.path, **PageState(parameters).to_query()).text
        )


@pytest.mark.parametrize(
    ("path", "query", "guess", "outcome"),
    mark_slow_except_every(
        3,
        [
            ("double_descent", {}, "The widest model", "that's right"),
            (
                "double_descent",
                {"noise": 0.3},
                "The widest model",
                "the answer is “A smaller model”",
            ),
            ("double_descent", {"inputs": 1}, "The widest model", "can't decide it"),
            (
                "polynomial_overfitting",
                {"degree": 1},
                "Well",
                "the answer is “Badly: it is too stiff”",
            ),
            ("polynomial_overfitting", {}, "Badly: it bends", "that's right"),
            ("singular_values", {}, "Close to 100", "that's right"),
            ("noise_comparison", {}, "It moves", "the answer is “It stays put and grows”"),
        ],
    ),
)
def test_answer_is_hidden_until_the_prediction(path, query, guess, outcome):
    page = AppDriver(path, ask=1, **query)
    assert [figure.title.split()[:2] for figure in page.figures] == [["The", "training"]]
    assert not (page.metrics or page.downloads or "What happened" in page.text)
    assert outcome in page.click(guess).text
    assert "What happened" in page.text
    assert "For the starting settings you predicted" in page.click("New sample").text
    assert outcome in AppDriver(path, **page.query).text


@pytest.mark.parametrize(
    "link",
    [
        "three_fixes?model=polynomial&degree=40&seed=5&fix=compare",
        "singular_values?max_width=50&trials=3",
        "noise_comparison?levels=0.3,0.3&trials=3",
    ],
)
def test_undecidable_question_is_not_graded(link):
    page = AppDriver(link + "&ask=1")
    assert "can't decide it" in page.click(page.button_labels[0]).text


def test_pin_is_rendered_and_stored_in_the_query():
    page = (
        AppDriver("double_descent")
        .click("Pin")
        .set_widget("Label noise", 0.15)
        .set_widget("Size of the weights", True)
    )
    assert "Since the pin. Label noise: 0.05 → 0.15." in page.text
    tips = AppDriver("double_descent", **page.query).get_sent_table("tips0").set_index("at").tip
    assert {"Pinned: Test error: 15.6", "Test error: 25.7"} <= set(tips[100].split("\n"))
    assert "pin" not in page.click("Unpin").query


def test_hidden_parameters_persist_across_models():
    page = AppDriver("three_fixes", fix="stop", width=40, trials=2, hide="n_train,trials,noise")
    page.set_widget("Model", "polynomial").click("Reset")
    assert page.query["model"] == "polynomial"
    assert page.find_widget("Training points") is None
    page.set_widget("Model", "features").set_widget("Chosen width", 50).click("Reset")
    assert page.find_widget("Chosen width").value == 40
    assert page.query["hide"] == "n_train,trials,noise"


def test_figure_parameter_selects_one_figure():
    page = AppDriver("singular_values", trials=2, figure="spectrum")
    assert [figure.title for figure in page.figures] == ["Every singular value at the chosen width"]
    assert page.find_widget("Chosen width") and not page.find_widget("Training examples")


def test_unknown_figure_renders_a_notice_and_the_main_figure():
    page = AppDriver("singular_values", trials=2, figure="missing")
    assert "figure=missing" in page.notices and "is not a figure here" in page.notices
    main_figure = LessonView("singular_values", trials=2).figures[0]
    assert [figure.title for figure in page.figures] == [main_figure.title]


def test_link_with_only_a_secondary_control_shares_its_figure():
    page = AppDriver("double_descent", hide=",".join(DOUBLE_DESCENT.list_names_except(["width"])))
    assert (
        len(page.figures) == 2 and page.find_widget("Chosen width") and "What happened" in page.text
    )
    assert "figure=prediction" in page.click("Share").app.code[0].value


def test_share_url_uses_overfit_lab_url(monkeypatch):
    monkeypatch.setenv("OVERFIT_LAB_URL", "https://example.org/lab/")
    url = AppDriver("polynomial_overfitting").click("Share").app.code[0].value
    assert url.startswith("https://example.org/lab/polynomial_overfitting?degree=9")


@pytest.mark.parametrize(
    "step",
    mark_slow_except_every(9, [step for _, step in COURSE.steps.values()]),
    ids=lambda step: step.title,
)
def test_sharing_an_unchanged_plan_step_gives_its_url(step):
    url = step.state.to_url("")
    page = AppDriver(step.state.parameters.lesson.path, **parse_url_query(url))
    if step.state.ask:
        page.click(page.button_labels[0])
    assert page.click("Share").app.code[0].value == url
