# With no quiet-day.json, the input has no items.
status: silent
