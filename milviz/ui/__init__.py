"""The parts that the pages share. Streamlit stays in here."""
