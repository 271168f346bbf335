"""Telling people what happened, from an outbox."""
