"""Snapshots, copies, pickles and files. All follow from the marks on the records: see core/record.py."""
