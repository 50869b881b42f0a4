@ Calls a function with the registers in `lathe_frame`, and puts them back there as it leaves them.

	.syntax unified
	.text
	.type lathe_call, %function
lathe_call:
	bl lathe_clock_start
	ldr r12, =lathe_frame
	str r0, [r12, #TICKS]
	add r0, r12, #FLOATS
	vldm r0, {d0-d15}
	ldr sp, [r12, #8 * 13]
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	ldr r\n, [r12, #8 * \n]
	.endr
	ldr r12, [r12, #FUNCTION]
	blx r12

	ldr r12, =lathe_frame
	.irp n, 0, 1, 4, 5, 6, 7, 8, 9, 10, 11, 13
	str r\n, [r12, #8 * \n]
	.endr
	add r0, r12, #FLOATS
	vstm r0, {d0-d15}
	vmrs r0, fpscr
	str r0, [r12, #CONTROLS]
	mov r4, r12
	ldr r0, [r4, #TICKS]
	bl lathe_clock_since
	str r0, [r4, #TICKS]
	.type __wrap_main, %function
__wrap_main:
	b .

	.type lathe_nothing, %function
lathe_nothing:
	bx lr
