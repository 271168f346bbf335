"""What the client commands share. They reach a server over REST, and load no Django."""
