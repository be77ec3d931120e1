"""Captions, metrics and the prediction question for each leakage case."""

from app.formatting import add_detail, format_count, format_number, format_percent, mark_instruction
from app.state import Captions, Question
from core.data.samples import CREDITS
from core.experiments.leakage import HELD_OUT_YEAR_COUNT, LAST_TRAINING_YEAR, SELECTED_GENE_COUNT

from .analysis import AMOUNT_PARAMETERS, Result

# Thresholds on (real error / estimated error).
FAIR_ERROR_RATIO = 1.15
DOUBLE_ERROR_RATIO = 2
SCENARIOS = {
    "peek": "You have 50 patients, half of them ill, and genes that are pure noise. You keep the "
    f"{SELECTED_GENE_COUNT} genes that best tell ill from healthy, and test by cross-validation.",
    "repeats": "You measure 40 patients at one or more visits. A visit gets the diagnosis of the "
    "most similar one, and you test by cross-validation.",
    "future": f"It is {LAST_TRAINING_YEAR}. You fit a curve to the real record of CO₂ in the air, "
    "to forecast the years to come, and test it on years that you hold out.",
}
METHODS = {
    ("peek", False): "You choose the genes first, and split the patients afterwards.",
    ("peek", True): "You choose the genes again inside each fold.",
    ("repeats", False): "You split the visits at random.",
    ("repeats", True): "You keep each patient's visits together in one fold.",
    ("future", False): "You leave out each year in turn.",
    ("future", True): f"You hold out the last {HELD_OUT_YEAR_COUNT} years.",
}
# Maps a column of the table to (metric label, start of the summary sentence).
SCORE_NAMES = {
    "reported": ("The error that you reported", "You reported an error of"),
    "honest": ("The honest error", "The honest test gives an error of"),
}
THREE_QUESTIONS = """
1. **Did any choice see the test data?** Choosing inputs or settings is learning too.
2. **Is anything on both sides of the split?** It could be a patient, a customer or a copied text.
3. **Is the test like the real use?** A forecast must be tested on later dates.
"""
MATHS = (
    "\n**Peeking.** Genes are standard normal noise. The model keeps the "
    rf"""{SELECTED_GENE_COUNT} whose class means
differ most, and predicts the nearer class mean. See Ambroise and McLachlan, *Selection bias in gene
extraction on the basis of microarray gene-expression data*.

**The same patient twice.** A patient has two standard normal measurements, and illness raises the
first by 1. Each visit adds noise of size 0.05. Both of these cases use five folds.

**The future.** Errors are $\sqrt{{\text{{MSE}}}}$, in parts per million (ppm).

For real examples, see Kapoor and Narayanan, *Leakage and the reproducibility crisis in
machine-learning-based science*.
"""
)


def _format_error(result: Result, error: float) -> str:
    return (
        add_detail(format_number(error), "ppm")
        if result.case == "future"
        else format_percent(error)
    )


def _format_errors(result: Result) -> tuple[str, str]:
    """Return the formatted error of the selected method, and the formatted real error."""
    estimated_error, real_error = result.get_error(result.method), result.get_error("real")
    return _format_error(result, estimated_error), _format_error(result, real_error)


def make_metrics(result: Result) -> dict[str, str]:
    estimated_text, real_text = _format_errors(result)
    return {
        SCORE_NAMES[result.method][0]: estimated_text,
        ":orange[The error in real use]": real_text,
    }


def summarise_errors(result: Result) -> str:
    estimated_text, real_text = _format_errors(result)
    return f"{SCORE_NAMES[result.method][1]} {estimated_text}, and in real use it is {real_text}."


def describe_verdict(result: Result) -> str:
    method_text = METHODS[result.case, result.parameters["properly"]]
    return f"**{summarise_errors(result)}** {method_text} {_explain_cause(result)}"


def _explain_cause(result: Result) -> str:
    properly, amount = result.parameters["properly"], result.amount
    if result.case == "peek":
        if not result.can_leak:
            return (
                f"With only {amount} genes you keep them all, so there is no choice that could "
                "peek."
            )
        if properly:
            return (
                "So the held-out patients have no say in them, and noise scores like a coin toss."
            )
        return (
            f"Among {amount:,} genes, some match the illness by luck. The held-out patients helped "
            "to pick those, so they are no longer new to the model."
        )
    if result.case == "repeats":
        if not result.can_leak:
            return "With one visit each, nobody can be on both sides of the split."
        if properly:
            return "So every held-out visit is a stranger's, as it will be in real use."
        return (
            "A held-out visit usually has a twin among the training visits, from the same patient. "
            "So the model can score by recognising people, and not illness."
        )
    if properly:
        return _explain_honest_forecast(result)
    return (
        "Nearly all of those lie between known years, so that tests filling in gaps, and not "
        "forecasting."
    )


def _explain_honest_forecast(result: Result) -> str:
    if result.is_unstable:
        return (
            "That tests a trial forecast, fitted without those years. The real forecast is fitted "
            "with them, so it is another curve. Curves this bendy can swing wildly past their last "
            "point, so the test is a warning, and not an exact figure."
        )
    if result.get_error("real") > FAIR_ERROR_RATIO * result.get_error("honest"):
        return "That tests a forecast. But the years that followed were different."
    return "That tests a forecast, and here it comes close."


def _explain_leakage(result: Result) -> str:
    if not result.can_leak:
        advice = "Add more **Genes**." if result.case == "peek" else "Add **Visits per patient**."
        return "Nothing leaks here, so the careless and honest tests agree. " + mark_instruction(
            AMOUNT_PARAMETERS[result.case], advice
        )
    if result.parameters["properly"]:
        reported_text = format_percent(result.get_error("reported"))
        return (
            f"Nothing leaks now. The careless test reported {reported_text}, "
            "because what was being tested got into the training. That mistake is **leakage**."
        )
    return (
        "When what is being tested gets into the training, that is called **leakage**. "
        + mark_instruction("properly", "Switch on **Do it properly**.")
    )


def describe_conclusion(result: Result) -> str:
    if result.case != "future":
        return _explain_leakage(result)
    table = result.table.set_index("amount")
    honest_errors, real_errors = table["honest"].to_dict(), table["real"].to_dict()
    worst_degree, best_degree = table["real"].idxmax(), table["honest"].idxmin()
    return (
        f"Leaving out single years gives every degree from 2 to {table.index[-1]} an error of "
        f"{format_number(table['reported'].iloc[1:].max())} ppm or less. Holding out the last "
        f"years warns of the worst, with {format_number(honest_errors[worst_degree])} ppm at "
        f"degree {worst_degree}. **But it can't promise the future:** its favourite, degree "
        f"{best_degree}, scores {format_number(honest_errors[best_degree])} there and "
        f"{format_number(real_errors[best_degree])} in real use."
    )


def make_footnote(result: Result) -> str:
    if result.case == "future":
        return CREDITS["co2"]
    sample_count_text = format_count(result.parameters["trials"], "sample")
    rings_text = "Rings mark the visits of one held-out fold. " if result.case == "repeats" else ""
    return (
        f"{rings_text}The picture shows one sample of patients. The numbers are averages over "
        f"{sample_count_text}."
    )


def make_question(result: Result) -> Question:
    ratio = result.get_error("real") / max(result.get_error(result.method), 1e-9)
    options = "About the same, or lower", "Up to twice as high", "More than twice as high"
    amount_template = {
        "peek": "There are {:,} genes.",
        "repeats": "Visits for each patient: {}.",
        "future": "The curve has degree {}.",
    }[result.case]
    return Question(
        f"{SCENARIOS[result.case]} {amount_template.format(result.amount)} "
        f"{METHODS[result.case, result.parameters['properly']]} That gives an error of "
        f"{_format_errors(result)[0]}. What will it be in real use?",
        options,
        options[(ratio > FAIR_ERROR_RATIO) + (ratio > DOUBLE_ERROR_RATIO)],
        _explain_cause(result),
    )


def make_captions(result: Result) -> Captions:
    return Captions(
        [describe_verdict(result), describe_conclusion(result)], notes=[make_footnote(result)]
    )
