"""Claims, holdings and credibility, in memory, and the world whose rules they keep."""
