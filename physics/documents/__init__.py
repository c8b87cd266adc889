"""A world as a document of dicts and lists: the one form behind copies, pickles and saved files."""
