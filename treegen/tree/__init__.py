"""The model: its graph form, validation, meaning and storage."""
