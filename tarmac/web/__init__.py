"""What is served over HTTP: the verification service, which never has a private key, and the desk."""
