"""Bias and variance: rigid models share one error, and flexible ones vary between samples."""

from app.ui import COURSE, Page
from app.formatting import mark_instruction
from app.lessons.bias_and_variance.definition import BIAS_AND_VARIANCE, get_next_sample_count
from app.state import Preset

MOVE_INSTRUCTIONS = {
    "degree": mark_instruction("degree", " Move **Degree**."),
    "ridge": mark_instruction("ridge", " Move **Regularisation**, a penalty on wild curves."),
}
page = Page(
    COURSE,
    BIAS_AND_VARIANCE,
    lead=lambda parameters: (
        "Measure the same days every year, and fit a :violet[curve] to each such "
        f"sample.{MOVE_INSTRUCTIONS[parameters['along']]} "
        "Do the curves miss together, or each in its own way?"
    ),
)
page.compute_result()

page.render_prediction()
has_more_samples = get_next_sample_count(page.parameters) > 1
page.render_action_button(
    "Measure another year" if has_more_samples else "Start again", "samples", get_next_sample_count
)
page.render_main_figure()
page.render_note(
    "The darker curve is the latest sample's."
    + mark_instruction("seed", " **New sample** picks other days to measure on.")
)
HIGH_DEGREE = {"degree": 100, "max_degree": 100, "basis": "legendre", "placement": "spread"}
page.render_explanation(
    presets=[
        Preset(
            "Which part do more points shrink?",
            {"degree": 2, "placement": "spread", "n_train": 100},
            pin_overrides={"degree": 2, "placement": "spread"},
        ),
        Preset("What does a penalty on wild curves cost?", {"along": "ridge", "ridge": 1e-3}),
        Preset(
            "Does a straight true pattern move the best degree?",
            {"target": "linear"},
            pin_overrides={},
        ),
        Preset("Can variance fall again, in a far bendier curve?", HIGH_DEGREE),
    ]
)
page.render_footer_and_stop()
