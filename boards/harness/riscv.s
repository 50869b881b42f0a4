# Calls a function with the registers in `lathe_frame`, and puts them back there as it leaves them.

	.option norelax			# The function may have changed gp

	.macro registers word, double
	.irp n, 2, 3, 4, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
	\word x\n, 8 * \n(t0)
	.endr
	.irp n, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
	\double f\n, FLOATS + 8 * \n(t0)
	.endr
	.endm

	.macro harness load, store
	call lathe_clock_start
	lla t0, lathe_frame
	\store a0, TICKS(t0)
	registers \load, fld
	\load t1, FUNCTION(t0)
	jalr t1

	lla t0, lathe_frame
	registers \store, fsd
	frrm t1
	\store t1, CONTROLS(t0)
	mv s0, t0
	\load a0, TICKS(s0)
	call lathe_clock_since
	\store a0, TICKS(s0)
	.endm

	.text
lathe_call:
	.if WORD == 8
	harness ld, sd
	.else
	harness lw, sw
	.endif
__wrap_main:
	j .

lathe_nothing:
	ret
