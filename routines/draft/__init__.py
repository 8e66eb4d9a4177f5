"""A routine that ends in a draft: its checkout, its patch, and its branch and pull request."""
