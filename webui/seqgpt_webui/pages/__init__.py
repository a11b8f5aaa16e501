"""The Gradio pages: widgets and wiring. Decisions are made elsewhere."""
