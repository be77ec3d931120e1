"""Rooms, plans and homework. Nothing here imports Streamlit."""
