"""The entry point for `panel serve app`."""

from gibbs_lab.pages.routes import page

page().servable(title="Gibbs Lab", location=False)
