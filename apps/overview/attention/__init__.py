"""What needs a person now: the home page's answer."""
