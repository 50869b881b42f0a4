	.abiversion 2
	.include "../ppc32/hand.s"
