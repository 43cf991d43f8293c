"""The subcommands of `gibbs-lab`, one module each."""
