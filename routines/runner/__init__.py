"""The one runner: a run is opened on the record, produces an output, and is closed on the record."""
