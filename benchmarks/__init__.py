"""Measurements that are published in the docs. None of them is a test."""
