"""The HTML report of `train` and `evaluate`: one page, with no script and nothing fetched."""
