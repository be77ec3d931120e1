"""Look up the leaky ("reported"), leak-free ("honest") and real error for a leakage case."""

from dataclasses import dataclass

import pandas as pd

import core
from app.state import ParameterValues
from core.experiments.leakage import SELECTED_GENE_COUNT

# The name of the parameter that selects the row of the table in each case.
AMOUNT_PARAMETERS = {"peek": "genes", "repeats": "visits", "future": "degree"}


@dataclass(frozen=True)
class Result:
    parameters: ParameterValues[core.LeakageSettings]
    table: pd.DataFrame

    @property
    def case(self) -> str:
        return self.parameters.settings.case

    @property
    def amount(self) -> int:
        return int(self.parameters[AMOUNT_PARAMETERS[self.case]])

    @property
    def method(self) -> str:
        """The column of `table` for the selected evaluation method."""
        return "honest" if self.parameters["properly"] else "reported"

    @property
    def can_leak(self) -> bool:
        """Whether the "reported" and "honest" methods differ at this `amount`."""
        return (self.case, self.amount) not in (("peek", SELECTED_GENE_COUNT), ("repeats", 1))

    @property
    def is_unstable(self) -> bool:
        """Whether this degree forecasts the held-out years worse than degree 1 does."""
        return self.get_error("honest") > float(self.table.honest.iloc[0])

    def get_error(self, column: str) -> float:
        return float(self.table[column].to_numpy()[self.table.amount.to_numpy() == self.amount][0])


def compute_result(parameters: ParameterValues[core.LeakageSettings]) -> Result:
    return Result(parameters, core.leakage(parameters.settings))
