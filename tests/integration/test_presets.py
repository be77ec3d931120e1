"""Each preset button gives the result that its question refers to."""

import pytest

from tests.support.app_driver import AppDriver
from tests.support.sampling import mark_slow_except_every

EXPECTED_PHRASES = {
    "polynomial_overfitting": {
        "Can more points tame degree 15?": [
            "validation error 2.90 million",
            "validation error 0.381",
        ],
        "Does a penalty on wild curves calm this one?": [
            "Degree 9 is about right",
            "validation error 0.234",
        ],
        "How much does the curve owe to luck?": ["is called variance"],
        "Can a far bendier curve ever calm down again?": [
            "has recovered",
            "73.3 at the threshold, so this is a second descent",
        ],
    },
    "bias_and_variance": {
        "Which part do more points shrink?": [
            "Bias² 0.202, variance 0.0124",
            "Bias² 0.196, variance 0.00188",
        ],
        "What does a penalty on wild curves cost?": ["lowest with regularisation 0.0003"],
        "Does a straight true pattern move the best degree?": ["lowest at degree 1"],
        "Can variance fall again, in a far bendier curve?": ["variance can fall again"],
    },
    "classification": {
        "What does one stray point do?": ["repeats the one wrong label"],
        "Can 15 neighbours outvote it?": ["doesn't repeat the one wrong label"],
        "Can a tree follow a spiral?": ["With depth 12, it is about right"],
        "Do many overfitted trees do better than one?": ["the forest beats one deep tree"],
    },
    "leakage": {
        "What if the genes are chosen inside each fold?": ["scores like a coin toss"],
        "Is a second visit enough to fool it?": ["an error of 12%, and in real use it is 41%"],
        "Does even a gentle curve miss the future?": ["0.843 ppm, and in real use it is 4.37"],
    },
    "choosing_a_model": {
        "What if each point is held out by itself?": ["held out once, by itself"],
        "Is a straight line enough for real cars?": ["does better than degree 1"],
        "Do single splits agree on the cars?": ["steadier than a single split"],
        "Do more points make the winner honest?": ["test error is 2% higher", "0.283"],
    },
    "double_descent": {
        "Does the peak move with half the examples?": [
            "The peak is a test error of 21.6 at width 50"
        ],
        "Is the peak still there with no label noise?": ["The peak is a test error of 14.0"],
        "Does the widest model still win on noisy labels?": ["A small model wins"],
        "Can a little regularisation remove the peak?": ["no peak here", "Regularisation holds"],
        "Can the curve look right while nothing is learned?": [
            "The peak is exactly at the interpolation threshold",
            "No model here beats guessing the mean",
        ],
    },
    "singular_values": {
        "Does the dip follow the number of examples?": ["Most fragile fit: width 200"],
        "Does noise change the singular values?": ["at its lowest: 0.00123", "distance of 436,"],
        "Can regularisation calm the weights without closing the dip?": [
            "at its lowest: 0.00123",
            "no peak here",
        ],
        "Can theory predict the dip?": ["theory predicts the edges", "typically 6% from"],
        "What if the features are all too alike?": ["drops beyond the computer's precision"],
    },
    "noise_comparison": {
        "Is there a peak with perfect labels?": ["still reaches 14.0"],
        "How much noise makes the widest model lose?": [
            "stops winning at noise 0.19",
            "Noise 0.3.",
        ],
        "Does regularisation protect against noise?": ["no peak here", "Regularisation: 0 → 0.01"],
    },
    "three_fixes": {
        "Can more data make things worse?": ["More data can make things worse"],
        "Can there be too much regularisation?": ["Too much does harm", "chosen strength: 0.907"],
        "What do 10 billion steps of training do?": ["makes test error 32 times higher"],
        "Which fix copes best with very noisy labels?": [
            "are level at width 100",
            "with no fix: 432",
        ],
    },
    "neural_network": {
        "With no wrong labels, is there a peak?": ["test error has no clear peak", "peaks at"],
        "Does stopping early beat sheer width?": [
            "After 19 steps, test error has no",
            "which beats",
        ],
        "Does regularisation beat sheer width?": ["test error has no clear peak", "0 → 0.003"],
        "Does the peak move with fewer examples?": ["Training examples: 750 → 500"],
    },
    "your_data": {
        "Does the peak move with half the rows?": ["climbs to 31.5 at width 50"],
        "Does regularisation remove the peak?": ["no peak here", "Regularisation holds"],
        "Does the second descent need the ripple?": ["5.07 for the widest model"],
        "What does overfitting look like with one input?": ["Degree 12 is badly overfitting"],
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("path", EXPECTED_PHRASES)
def test_presets_give_the_expected_captions(path):
    page = AppDriver(path, seed=77)
    questions = [label for label in page.button_labels if label.endswith("?")]
    assert questions == list(EXPECTED_PHRASES[path])
    assert 3 <= len(questions) <= 5
    for question, phrases in EXPECTED_PHRASES[path].items():
        text = page.click(question).text
        assert [phrase for phrase in phrases if phrase not in text] == [], text


@pytest.mark.parametrize("columns", mark_slow_except_every(2, ["weight", "horsepower,weight"]))
def test_table_presets_keep_columns_and_change_metrics(columns):
    query = {"table": "auto", "columns": columns}
    before = AppDriver("your_data", **query)
    questions = [label for label in before.button_labels if label.endswith("?")]
    assert len(questions) >= 3
    for question in questions:
        page = AppDriver("your_data", **query).click(question)
        assert page.query["columns"] == columns
        assert page.metrics != before.metrics


def test_changed_secondary_parameters_have_undo_buttons():
    page = AppDriver("polynomial_overfitting").click("Can a far bendier")
    assert {"Basis: Legendre", "Point placement: Spread"} <= set(page.button_labels)
    page.click("Basis: ").click("Point placement: ")
    assert page.query == {"degree": "100", "max_degree": "100"}
    assert page.metrics["Validation error"] == "19.9 million"


@pytest.mark.slow
def test_preset_does_not_carry_to_the_next_lesson():
    page = AppDriver("singular_values", n_train=50).click("What if the features")
    next_link = page.app.get("page_link")[-1].proto
    assert (next_link.page, next_link.query_string) == ("noise_comparison", "n_train=50")
