"""The Gibbs Lab dashboard and command line."""
