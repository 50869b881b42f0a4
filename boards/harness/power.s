# Calls a function with the registers in `lathe_frame`, and puts them back there as it leaves them.

	.macro find_frame
	lis r11, lathe_frame@h
	ori r11, r11, lathe_frame@l
	.endm

	.macro registers word, double, vector
	.irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	\word \n, 8 * \n(r11)
	.endr
	.irp n, 1, 2, 3, 4, 5, 6, 7, 8, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	\double \n, FLOATS + 8 * \n(r11)
	.endr
	.if WORD == 8
	.irp n, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	li r0, VECTORS + 16 * (\n - 20)
	\vector \n, r11, r0
	.endr
	.endif
	.endm

	.macro harness load, store
	bl lathe_clock_start
	find_frame
	\store r3, TICKS(r11)
	registers \load, lfd, lvx
	lwz r0, CONDITIONS(r11)
	mtcr r0
	\load r12, FUNCTION(r11)
	mtctr r12
	bctrl

	find_frame
	registers \store, stfd, stvx
	mfcr r0
	stw r0, CONDITIONS(r11)
	mffs f0
	stfd f0, CONTROLS(r11)
	mr r31, r11
	\load r3, TICKS(r31)
	bl lathe_clock_since
	\store r3, TICKS(r31)
	.endm

	.text
lathe_call:
	.if WORD == 8
	.abiversion 2
	harness ld, std
	.else
	harness lwz, stw
	.endif
__wrap_main:
	b .

lathe_nothing:
	blr
