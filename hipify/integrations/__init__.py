"""Ways into other tools: build systems, and the interfaces of other translators."""
