"""The same examples and features, with more or less noise in the labels."""

from functools import partial

from app.ui import COURSE, Page
from app.formatting import mark_instruction
from app.lessons.noise_comparison.analysis import Result
from app.lessons.noise_comparison.definition import NOISE_COMPARISON
from app.state import Preset
from app.ui.forms.widen_button import render_widen_button

page = Page(
    COURSE,
    NOISE_COMPARISON,
    lead="Only the labels differ between these curves."
    + mark_instruction("levels", " Drag a **Noise level**.")
    + " Which models suffer?",
)
result: Result = page.compute_result(show_drafts=True)
clean = result.noiseless_analysis

page.render_prediction()
page.render_main_figure()
page.render_explanation(
    render_extra=partial(render_widen_button, page.state, clean.shape == "cut short"),
    presets=[
        Preset("Is there a peak with perfect labels?", {"levels": (0.0, 0.05)}),
        Preset("How much noise makes the widest model lose?", {"levels": (0.05, 0.15, 0.3, 1.0)}),
        Preset(
            "Does regularisation protect against noise?",
            {"levels": (0.05, 0.3), "ridge": 1e-2},
            pin_overrides={"levels": (0.05, 0.3)},
        ),
    ],
)

page.render_text(
    f"## What the {'peak' if clean.peak else 'error'} is made of",
    "Each curve above has three parts. One is there even without noise: the fit chases whatever "
    "its features can't express, and each set of examples sends it another way. Noise in the "
    "training labels adds a second, and noise in the test labels is the noise floor.",
)
page.render_secondary_figure("parts")

page.render_text("## Every noise level at once")
page.render_secondary_figure("noise_map")

page.render_footer_and_stop()
