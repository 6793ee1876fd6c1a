"""The CMake module, and the steps that it calls hipify for."""
