"""The `modelward` command. One module for each subcommand."""
