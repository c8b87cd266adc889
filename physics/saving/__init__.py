"""Documents, which are worlds as dicts and lists, and their JSON files. Nothing here knows the engine."""
