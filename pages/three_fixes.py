"""More data, regularisation and stopping early, for either model."""

from app.ui import COURSE, Page
from app.formatting import mark_instruction
from app.lessons.three_fixes.definition import FIX_FEATURES, FIX_POLYNOMIAL, FIXES
from app.state import Preset

page = Page(
    COURSE,
    FIX_FEATURES,
    FIX_POLYNOMIAL,
    lead=mark_instruction("fix", "Try each fix. ")
    + "How low does it bring the :orange[test error]?",
)
page.compute_result(show_drafts=True)

page.render_prediction()
page.render_main_figure()
page.render_explanation(
    presets=[
        Preset(
            "Can more data make things worse?",
            {"fix": "data", "n_train": 8 if page.lesson is FIX_POLYNOMIAL else 50},
        ),
        Preset("Can there be too much regularisation?", {"fix": "ridge", "ridge": 30.0}),
        Preset("What do 10 billion steps of training do?", {"fix": "stop", "steps": 1e10}),
        Preset("Which fix copes best with very noisy labels?", {"fix": "compare", "noise": 1.0}),
    ]
)

if page.has_figure("every_size"):
    page.render_text("## At every model size")
    page.render_secondary_figure("every_size")

page.render_text("## In large models", FIXES[page.parameters["fix"]].large_models_note)

page.render_footer_and_stop()
