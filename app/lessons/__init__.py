"""The lessons, one package each, and their shared code in `common`. No module imports Streamlit.

A lesson's package has these modules, and imports `common` but no sibling lesson:

- `definition`: the `Lesson`, with its parameters and figure definitions.
- `analysis`: `compute_result`, and the conclusions that follow from the numbers.
- `captions`: the text, the metrics and the prediction question for a result.
- `figures`: the `Figure` objects for a result.
- `reference`: an independent implementation, which students download as a script.

`common.results.PageResults` evaluates a lesson for a `PageState`.
"""
