"""Parse CSV files and workbooks into typed tables, and preprocess them for a model."""
