"""Stand-ins for outside services, which the real client libraries reach over loopback sockets."""
