"""The HTML pages. One module of `pages` for each subject."""
