"""Running Modelward itself: its health, metrics, backups and retention."""
