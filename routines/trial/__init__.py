"""Try a routine before it goes live: a dry run, and the cases saved beside it. Nothing is stored or sent."""
