"""Pure logic: no Django, no network, no clock."""
