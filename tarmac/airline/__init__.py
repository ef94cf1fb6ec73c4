"""The airline's input and outputs: cases, tables, the report and explanations."""
