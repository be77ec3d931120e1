"""Data leakage: three ways in which a held-out score overestimates a model."""

from app.ui import COURSE, Page
from app.lessons.leakage import captions
from app.lessons.leakage.definition import LEAKAGE
from app.state import Preset

page = Page(COURSE, LEAKAGE, lead=lambda parameters: captions.SCENARIOS[parameters["case"]])
page.compute_result()

page.render_prediction()
page.render_main_figure()
page.render_explanation(
    presets=[
        Preset(
            "What if the genes are chosen inside each fold?", {"properly": True}, pin_overrides={}
        ),
        Preset("Is a second visit enough to fool it?", {"case": "repeats", "visits": 2}),
        Preset(
            "Does even a gentle curve miss the future?",
            {"case": "future", "degree": 2, "properly": True},
        ),
    ]
)
page.render_text("## Three questions to ask of any score", captions.THREE_QUESTIONS)
page.render_footer_and_stop()
