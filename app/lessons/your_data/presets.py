"""Build the presets for a table. They preserve the selected target and inputs."""

from app.state import ParameterValues, Preset

from .source import Source


def make_presets(source: Source, parameters: ParameterValues) -> list[Preset]:
    column_values = {name: parameters[name] for name in ("predict", "columns")}
    overfit_values = column_values | {"degree": 12}
    if source.is_polynomial(parameters):
        presets = [
            Preset("What does a straight line miss?", column_values | {"degree": 1}),
            Preset("What does overfitting look like?", overfit_values),
            Preset(
                "Does regularisation calm that curve?",
                overfit_values | {"ridge": 1e-2},
                pin_overrides=overfit_values,
            ),
        ]
        has_more_rows = (
            source.count_training_rows(parameters, 200)
            > parameters.lesson.parameters["points"].default
        )
        if has_more_rows and not source.get_prepared_table(parameters).is_small:
            presets += [
                Preset(
                    "Do more points calm that curve?",
                    overfit_values | {"points": 200},
                    pin_overrides=overfit_values,
                )
            ]
    else:
        n_train_parameter = parameters.lesson.parameters["n_train"]
        half_row_count = n_train_parameter.kind.snap_value(
            source.count_training_rows(parameters, n_train_parameter.default) / 2
        )
        presets = [
            Preset(
                "Does regularisation remove the peak?",
                column_values | {"ridge": 0.1},
                pin_overrides=column_values,
            ),
            Preset(
                "Does the second descent need the ripple?",
                column_values | {"ripple": False},
                pin_overrides=column_values,
            ),
        ]
        if not source.get_prepared_table(parameters).is_small:
            presets[:0] = [
                Preset(
                    "Does the peak move with half the rows?",
                    column_values | {"n_train": half_row_count},
                    column_values,
                )
            ]
        has_default_inputs = source.get_input_names(parameters) == source.get_input_names(
            parameters.lesson.make_parameters(predict=column_values["predict"])
        )
        if has_default_inputs and (
            column := source.find_most_correlated_input(source.get_target_name(parameters))
        ):
            single_input_values = overfit_values | {"columns": (column,)}
            presets += [
                Preset("What does overfitting look like with one input?", single_input_values)
            ]
    return presets
