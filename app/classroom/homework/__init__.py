"""Homework: class lists, per-student links and answer keys, and the Excel workbook."""
