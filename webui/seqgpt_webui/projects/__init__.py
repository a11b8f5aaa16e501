"""What people check and save, and what is learnt from that."""
