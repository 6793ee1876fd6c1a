"""Traps for programs that span several processes or GPUs."""
