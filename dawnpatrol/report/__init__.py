"""The HTML report. `gathering` turns the stored state into `facts`, and `page` renders those."""
