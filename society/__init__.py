"""Agents with opposed goals share scarce resources: sealed claims, cited rulings, and a log that anyone can verify.

`Society` runs a whole negotiation, and `verify_log` checks its log. `ClaimLedger`, `Commitment`, `DeadlockDetector`
and `Tracer` each work alone. None needs a server.
"""

import lazy_loader

# The names in __init__.pyi load on first use, so that a workflow can import value types without any database code.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
