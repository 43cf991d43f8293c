"""Errors whose text is written for the user."""


class GibbsError(ValueError):
    """Input that cannot be used. The message is a sentence naming the cause and the remedy."""


class ImproperPosteriorError(GibbsError):
    """The prior times the loss factor does not integrate."""
