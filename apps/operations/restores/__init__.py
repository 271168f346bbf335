"""Going on from a database that may be older than its clusters.

A restore holds every service and open change. A service goes on by itself once its cluster matches the database. All
else waits for a site admin.
"""
