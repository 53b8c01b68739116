"""The marking page: what it is sent, the changes that it makes, and the packets that carry it to other markers."""
