	.include "../rv64gcv/hand.s"
