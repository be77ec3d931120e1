"""Singular values: the peak in test error comes from the features' smallest singular value."""

from functools import partial

from app.ui import COURSE, Page
from app.formatting import mark_instruction
from app.lessons.singular_values.analysis import Result
from app.lessons.singular_values.definition import SINGULAR_VALUES
from app.state import Preset
from app.ui.forms.widen_button import render_widen_button

page = Page(
    COURSE,
    SINGULAR_VALUES,
    lead="Here is the :green[smallest singular value], the weakest lever, at every width of the "
    "last lesson's model.",
    intro=mark_instruction("nudge", "Move **Nudge one label**. ")
    + "Three models refit the same points: which one panics?",
)
result: Result = page.compute_result(show_drafts=True)

page.render_prediction()
page.render_intro_figure("nudge")
page.render_main_figure()
page.render_explanation(
    render_extra=partial(
        render_widen_button, page.state, result.descent_analysis.shape == "cut short"
    ),
    presets=[
        Preset("Does the dip follow the number of examples?", {"n_train": 200}, pin_overrides={}),
        Preset("Does noise change the singular values?", {"noise": 0.5}, pin_overrides={}),
        Preset(
            "Can regularisation calm the weights without closing the dip?",
            {"ridge": 1e-4},
            pin_overrides={},
        ),
        Preset("Can theory predict the dip?", {"features": "gaussian"}),
        Preset("What if the features are all too alike?", {"inputs": 1}),
    ],
)

page.render_text(
    "## Every lever at one width",
    "Pull some combinations of the weights and the predictions move a lot; pull others and they "
    "hardly move. At the threshold a perfect fit needs every combination, even the weakest. Past "
    "it there are more ways to fit the same points, so the model can pick a gentle one.",
)
page.render_secondary_figure("spectrum")

page.render_text("## Switch the peak off", *page.captions.sections["switches"])
page.render_secondary_figure("switches")

page.render_footer_and_stop()
