"""The work that follows a change, each kind on its own thread so that none holds up another."""
