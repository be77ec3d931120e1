"""A real network memorises wrong labels, and a wider one recovers."""

from app.ui import COURSE, Page
from app.lessons.neural_network import captions
from app.lessons.neural_network.definition import NEURAL_NETWORK
from app.state import Preset

WIDEN = {"view": "widen"}

page = Page(COURSE, NEURAL_NETWORK, lead=captions.get_introduction)
page.compute_result(show_drafts=True)

page.render_prediction()
page.render_main_figure()
page.render_explanation(
    presets=[
        Preset("With no wrong labels, is there a peak?", WIDEN | {"wrong": 0.0}, pin_overrides={}),
        Preset("Does stopping early beat sheer width?", WIDEN | {"steps": 19}, pin_overrides={}),
        Preset(
            "Does regularisation beat sheer width?",
            WIDEN | {"weight_decay": 3e-3},
            pin_overrides={},
        ),
        Preset(
            "Does the peak move with fewer examples?",
            WIDEN | {"wrong": 0.3, "n_train": 500},
            pin_overrides={"wrong": 0.3},
        ),
    ]
)

if page.has_figure("width_and_steps"):
    page.render_text("## Every width, at every step")
    page.render_secondary_figure("width_and_steps")

page.render_footer_and_stop()
