"""Case folders, read as people save them."""
