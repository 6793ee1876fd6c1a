int limit();
