"""Which bodies are solved together, and which sleep."""
