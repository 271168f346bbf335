"""The same panels for other tools: Grafana dashboards, alert rules and a scrape config."""
