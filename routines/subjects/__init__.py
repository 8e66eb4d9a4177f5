"""One job for each subject: the items of a `for_each` routine, each on its own way through the chain."""
