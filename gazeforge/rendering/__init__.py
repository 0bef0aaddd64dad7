"""Evidence for people: terminal tables, figures, tables for papers, and the report site."""
