"""Drives the flow from source to alerts, and hands out frozen snapshots."""
