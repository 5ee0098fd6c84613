"""What people read: the report, status, why, and the results of queries."""
