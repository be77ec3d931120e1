"""The naive baseline as a stock Streamlit page."""

import pandas as pd
import streamlit as st
from baseline import WIDTHS, plain_errors

n_train = st.slider("Training examples", 5, 500, 100, 5)
noise = st.slider("Label noise", 0.0, 1.0, 0.05, 0.01)
frequency = st.slider("Frequency spread", 0.1, 10.0, 1.0, 0.1)
errors = st.cache_data(plain_errors)(n_train, noise, frequency)
st.line_chart(pd.DataFrame(errors, WIDTHS, ["Training error", "Test error"]))
