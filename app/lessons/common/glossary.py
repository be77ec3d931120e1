"""The glossary, and the annotation of each term's first occurrence on a page."""

import html
import re

# Inline, because the style sheet loads too late to stop the browser from fetching an italic font.
INHERIT_FONT_STYLE = 'style="font-style: inherit"'

# Maps each term to (regular expression, definition).
GLOSSARY = {
    "weight": ("weights?", "A number that the model can adjust: how much of one feature to use."),
    "feature": ("features?", "One building block of a model, such as a wave or a power of x."),
    "width": ("widths?", "How many features a model has. More features take more weights."),
    "degree": (
        "degrees?",
        "How bendy a curve may be. Degree 1 is a straight line. It is the curve's highest power "
        "of x.",
    ),
    "label": ("labels?", "The answer that the model should predict, such as a temperature."),
    "training error": (
        "training error",
        "How far off the model is on the data that it learned from.",
    ),
    "test error": (
        "test error",
        "How far off the model is on data that played no part in making or choosing it.",
    ),
    "validation": ("validation", "Points kept out of the fit, and used to choose between models."),
    "cross-validation": (
        "cross-validation",
        "Hold out each group of points in turn, fit the rest, and average the misses.",
    ),
    "standard error": (
        "standard error",
        "How far an average may be off, by the luck of the sample.",
    ),
    "bias": ("(?<!implicit )bias", "How far the average of many fits is from the true pattern."),
    "variance": ("variance", "How much the fit changes when the same inputs get new noise."),
    "overfitting": (
        "overfit(?:s|ting|ted)?(?! Lab)",
        "Learning the accidents of one sample, and so doing worse on new data.",
    ),
    "underfitting": ("underfit(?:s|ting)?", "Being too simple to follow the true pattern."),
    "generalise": ("generalis(?:e|es|ation)", "To do well on new data, and not only on the old."),
    "MSE": ("MSE", "Mean squared error: square each miss, then take the average."),
    "RMSE": (
        "RMSE",
        "The square root of the average squared miss: a typical miss, in the label's units.",
    ),
    "interpolation": (
        "interpolation(?: threshold)?|threshold",
        "Interpolation is passing exactly through all the training data. "
        "The threshold is the smallest model that can.",
    ),
    "smallest norm": (
        "smallest[- ]norm",
        "Of all the perfect fits, the one whose squared weights add up to least.",
    ),
    "regularisation": ("regularisation", "A penalty on large weights, which keeps the fit calm."),
    "singular value": (
        "singular values?",
        "How much the predictions move when the weights move one step in a given direction.",
    ),
    "rank": (
        "rank",
        "How many independent patterns the features can make on the training examples.",
    ),
    "median": ("medians?", "The middle result: half the repetitions are above it and half below."),
    "noise floor": (
        "noise floor",
        "The error that even the true pattern makes, because labels are noisy.",
    ),
    "noise": ("noise", "The chance error in a measurement, which no model can predict."),
    "hidden unit": (
        "hidden units?",
        "One feature of a neural network: a weighted sum of its inputs, cut off at zero.",
    ),
    "gradient descent": (
        "gradient descent",
        "Training by many small steps, each downhill in training error.",
    ),
}

_TERMS = list(GLOSSARY)
# Headings, and the code spans that hold user-supplied text, are not annotated.
_SKIP_PATTERN = r"^\#.*|(?P<fence>`+) .*? (?P=fence)(?!`)"
_TERM_PATTERN = "|".join(f"(?P<t{i}>{pattern})" for i, (pattern, _) in enumerate(GLOSSARY.values()))
_GLOSSARY_REGEX = re.compile(
    rf"(?P<skip>{_SKIP_PATTERN})|\b(?:{_TERM_PATTERN})\b", re.IGNORECASE | re.MULTILINE
)


def annotate_terms(markdown: str, annotated_terms: set[str]) -> str:
    """Wrap the first occurrence of each glossary term in a `<dfn>` that carries its definition.

    Terms in `annotated_terms` are skipped, and newly annotated terms are added to that set.
    """

    def annotate_match(match: re.Match[str]) -> str:
        if match["skip"] or (term := _TERMS[int(str(match.lastgroup)[1:])]) in annotated_terms:
            return match[0]
        annotated_terms.add(term)
        definition = html.escape(GLOSSARY[term][1])
        attributes = f'{INHERIT_FONT_STYLE} tabindex="0" aria-description="{definition}"'
        return f"<dfn {attributes}>{match[0]}</dfn>"

    return _GLOSSARY_REGEX.sub(annotate_match, markdown)
