"""Search, answered from views in memory."""
