@ Start-up, calls and recovery from faults on QEMU's AN547 board.
	.syntax unified
	@ The functions get the end of RAM, so that one that overruns its frame does not reach the harness's stack.
	.set FUNCTION_STACK, 0x21400000
	.section .vectors, "ax"
	.word frame, _start
	.rept 14
	.word fault
	.endr

	.text
	.global _start, semihost, invoke
	.thumb_func
_start:
	ldr r0, =0xe000ed88
	ldr r1, =0xf00000
	str r1, [r0]
	isb
	bl compare_all
	movs r0, #0x18
	ldr r1, =0x20026
	.thumb_func
semihost:
	bkpt 0xab
	bx lr

	.thumb_func
invoke:
	push {r3-r11, lr}
	vpush {d8-d15}
	ldr r2, =frame
	mov r3, sp
	strd r3, r1, [r2]
	ldr r2, =FUNCTION_STACK
	mov sp, r2
	mov lr, r0
	ldrd r2, r3, [r1, #32]
	push {r2, r3}
	ldr r12, =noise
	vldm r12, {d0-d15}
	ldm r12, {r4-r11}
	vmsr p0, r4
	vldr s0, [r1]
	adds r1, #16
	ldm r1, {r0-r3}
	mvn r12, r4
	blx lr
	ldr r2, =frame
	ldr r2, [r2, #4]
	vstr d0, [r2, #8]
	adds r2, #40
	mov r12, sp
	stm r2!, {r0, r1, r4-r12}
	vstm r2!, {d8-d15}
	vmrs r0, fpscr
	and r0, #0x70000	@ Tail predication must be off again.
	str r0, [r2]
	movs r0, #0
leave:
	ldr r2, =frame
	ldr r2, [r2]
	mov sp, r2
	vpop {d8-d15}
	pop {r3-r11, pc}

	.thumb_func
fault:
	ldr r0, =recover
	mov r1, #0x01000000
	strd r0, r1, [sp, #24]
	bx lr
recover:
	lctp
	movs r0, #0
	vmsr vpr, r0
	movs r0, #1
	b leave

	.bss
	.balign 8
	.zero 16384
frame:	.zero 8
