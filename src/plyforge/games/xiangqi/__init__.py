"""Xiangqi, or Chinese chess."""
