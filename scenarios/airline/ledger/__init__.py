"""The airline as claims on resources."""
