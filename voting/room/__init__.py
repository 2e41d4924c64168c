"""The live room: joining, the projector and the phones that follow it."""
