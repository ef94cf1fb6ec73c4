"""What the law owes a displaced party. None of it decides who gets a seat."""
