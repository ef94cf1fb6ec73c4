"""The verification service. It has a public key, and never a private one."""
