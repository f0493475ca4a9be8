"""One module for each subcommand: `add_options` declares its options, and `run` takes them."""
