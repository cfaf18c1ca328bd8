"""Reading, converting and writing animation."""
