"""The benchmark's inputs, its stopwatch and its sections."""
