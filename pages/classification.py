"""Classification: an overfitted decision boundary encloses individual outliers."""

from app.ui import COURSE, Page
from app.lessons.classification import captions
from app.lessons.classification.definition import CLASSIFICATION
from app.lessons.classification.presets import OUTLIER_EDITS
from app.state import Preset

page = Page(
    COURSE,
    CLASSIFICATION,
    lead=lambda parameters: captions.MODEL_INTRODUCTIONS[parameters["model"]],
)
page.compute_result()

page.render_prediction()
page.render_main_figure()
page.render_note(captions.EDITING_HELP if page.state.has_control("edits") else "")
page.render_explanation(
    presets=[
        Preset("What does one stray point do?", {"wrong": 0.0, "edits": OUTLIER_EDITS}),
        Preset(
            "Can 15 neighbours outvote it?",
            {"wrong": 0.0, "edits": OUTLIER_EDITS, "k": 15},
            pin_overrides={"wrong": 0.0, "edits": OUTLIER_EDITS},
        ),
        Preset(
            "Can a tree follow a spiral?",
            {
                "model": "tree",
                "pattern": "spiral",
                "n_train": 500,
                "wrong": 0.0,
                "depth": 12,
                "truth": True,
            },
        ),
        Preset(
            "Do many overfitted trees do better than one?",
            {"model": "forest"},
            pin_overrides={"model": "forest", "trees": 1},
        ),
    ]
)
page.render_footer_and_stop()
