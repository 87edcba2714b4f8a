"""Put labels and an account on what was computed."""
