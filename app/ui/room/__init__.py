"""The Streamlit UI of a live room: hosting, joining, votes and entries. See docs/rooms.md."""
