"""An airline run's report.html."""
