@ cortex-m55 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ A branch to a register may go anywhere.
@ expect computed_exit: indirect branch
	.global computed_exit
	.type computed_exit, %function
computed_exit:
	cmp r3, #0
	ble 9f
1:
	ldr r2, [r1], #4
	cmp r2, #0
	it ne
	bxne r2
	str r2, [r0], #4
	subs r3, #1
	bne 1b
9:
	movs r0, #0
	bx lr
	.size computed_exit, . - computed_exit

@ A cycle with two entries lies inside this loop.
@ expect two_entries: other than at its head
	.global two_entries
	.type two_entries, %function
two_entries:
	cmp r3, #0
	ble 9f
1:
	cbz r2, 3f
2:
	ldr r2, [r1], #4
3:
	str r2, [r0], #4
	cmp r2, #1
	beq 2b
	subs r3, #1
	bne 1b
9:
	movs r0, #0
	bx lr
	.size two_entries, . - two_entries

@ The outer loops of a deep nest are not looked at.
@ expect deep_nest: holds other loops
	.global deep_nest
	.type deep_nest, %function
deep_nest:
1:
	str r3, [r2]
2:
	str r3, [r2]
3:
	str r3, [r2]
4:
	str r3, [r2]
5:
	ldr r1, [r0], #4
	cmp r1, #5
	beq 5b
	cmp r1, #4
	beq 4b
	cmp r1, #3
	beq 3b
	cmp r1, #2
	beq 2b
	subs r3, #1
	bne 1b
	bx lr
	.size deep_nest, . - deep_nest

@ LR cannot be put aside where the loop itself returns through it.
@ expect returns_inside: lr is in use
	.global returns_inside
	.type returns_inside, %function
returns_inside:
	cmp r3, #0
	ble 9f
1:
	ldr r2, [r1], #4
	cmp r2, #0
	it eq
	bxeq lr
	str r2, [r0], #4
	subs r3, #1
	bne 1b
9:
	movs r0, #0
	bx lr
	.size returns_inside, . - returns_inside

@ Pushing LR would move what the loop reads from the stack, and no register is free.
@ expect stack_in_use: lr is in use
	.global stack_in_use
	.type stack_in_use, %function
stack_in_use:
	cmp r3, #0
	ble 9f
1:
	ldr r2, [sp]
	ldr ip, [r1], #4
	mla r2, r2, ip, r3
	str r2, [r0], #4
	subs r3, #1
	bne 1b
9:
	bx lr
	.size stack_in_use, . - stack_in_use

@ A loop that sets LR up for a later one cannot count in it.
@ expect starts_another: lr is in use
	.global starts_another
	.type starts_another, %function
starts_another:
	push {r4, lr}
	cmp r3, #0
	ble 9f
1:
	str r3, [r0], #4
	dls lr, r2
	subs r3, #1
	bne 1b
2:
	str r3, [r1], #4
	le lr, 2b
9:
	pop {r4, pc}
	.size starts_another, . - starts_another

@ An exclusive pair is exact on purpose.
@ expect exclusive: must stay exactly
	.global exclusive
	.type exclusive, %function
exclusive:
	cmp r3, #0
	ble 9f
1:
	ldrex r2, [r1]
	strex ip, r2, [r0]
	subs r3, #1
	bne 1b
9:
	movs r0, #0
	bx lr
	.size exclusive, . - exclusive

@ A byte counter never reaches a limit above 255.
@ expect narrow_counter: step past its limit
	.global narrow_counter
	.type narrow_counter, %function
narrow_counter:
	push {r4, lr}
	movs r2, #0
1:
	str r2, [r0]
	adds r2, #1
	uxtb r2, r2
	cmp r2, r3
	blo 1b
	pop {r4, pc}
	.size narrow_counter, . - narrow_counter

@ A counter that falls does not rise to its limit.
@ expect wrong_way: step past its limit
	.global wrong_way
	.type wrong_way, %function
wrong_way:
	push {r4, lr}
	movs r2, #0
1:
	str r2, [r0], #4
	subs r2, #1
	cmp r2, r3
	blt 1b
	pop {r4, pc}
	.size wrong_way, . - wrong_way

@ No counter passes the greatest limit.
@ expect inclusive_limit: step past its limit
	.global inclusive_limit
	.type inclusive_limit, %function
inclusive_limit:
	push {r4, lr}
	movs r2, #0
1:
	ldr r4, [r0, r2]
	adds r2, #1
	cmp r4, #0
	beq 2f
	cmp r2, r3
	bls 1b
2:
	pop {r4, pc}
	.size inclusive_limit, . - inclusive_limit

@ The loop's set-up goes after the symbol, and the branch gets a label of its own.
@ expect own_symbol: hardware loop
	.global own_symbol
	.type own_symbol, %function
own_symbol:
	@ lathe: returns r0 r1 q0
	ldr r3, [r1], #4
	str r3, [r0], #4
	subs r2, #1
	bne own_symbol
	bx lr
	.size own_symbol, . - own_symbol

@ The frame's size wraps when a register is pushed.
@ expect vast_frame: hardware loop
	.global vast_frame
	.type vast_frame, %function
vast_frame:
	.cfi_startproc
	.cfi_adjust_cfa_offset 0x7ffffffc
	movs r2, #100
1:
	ldr r3, [r0]
	str r3, [r0], #4
	adds r1, #1
	subs r2, #1
	bne 1b
	@ lathe: live all
	bx lr
	.cfi_endproc
	.size vast_frame, . - vast_frame

@ A byte is always greater than a negative limit.
@ expect byte_above_limit: the counter may step past its limit or wrap
	.global byte_above_limit
	.type byte_above_limit, %function
byte_above_limit:
	uxtb r2, r2
1:
	str r1, [r0]
	subs r2, #1
	uxtb r2, r2
	cmp r2, r3
	bgt 1b
	bx lr
	.size byte_above_limit, . - byte_above_limit

@ A guard on the low byte does not bound the halfword.
@ expect low_byte_guard: made a hardware loop
	.global low_byte_guard
	.type low_byte_guard, %function
low_byte_guard:
	@ lathe: returns r0 r1 q0
	uxtb r3, r2
	cmp r3, #2
	bhi 9f
	uxth r2, r2
	adds r2, #1
1:
	str r1, [r0]
	subs r2, #1
	bne 1b
9:
	bx lr
	.size low_byte_guard, . - low_byte_guard

@ A longer instruction before the loop would put the guard out of reach.
@ expect no_room_to_align: made a hardware loop
	.balign 4
	.global no_room_to_align
	.type no_room_to_align, %function
no_room_to_align:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	cbz r3, 9f
	str r3, [r0]
1:
	vldrw.32 q3, [r1], #16
	vstrw.32 q3, [r0], #16
	subs r2, #1
	bne 1b
	b 8f
	.space 106
8:
	str r3, [r0]
9:
	pop {r4, pc}
	.size no_room_to_align, . - no_room_to_align

@ A relocation is tied to the branch.
@ expect anchored_branch: must stay exactly as it is
	.global anchored_branch
	.type anchored_branch, %function
anchored_branch:
1:
	ldr r3, [r1], #4
	str r3, [r0], #4
	subs r2, #1
	.reloc anchored_branch, R_ARM_NONE, 0
	bne 1b
	bx lr
	.size anchored_branch, . - anchored_branch

@ The second guard branches backward, which must not cost the first its `wls`.
@ expect skips_backward: zero guard absorbed
	.global skips_backward
	.type skips_backward, %function
skips_backward:
	push {r4, lr}
	cbz r2, 2f
	dls lr, r2
1:
	vldrw.32 q3, [r1], #16
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	b 4f
3:
	pop {r4, pc}
4:
	cmp r3, #0
	beq 3b
	dls lr, r3
5:
	vldrw.32 q3, [r1], #16
	vstrw.32 q3, [r0], #16
	le lr, 5b
	pop {r4, pc}
	.size skips_backward, . - skips_backward

@ The same for a guard that branches too far.
@ expect skips_far: zero guard absorbed
	.global skips_far
	.type skips_far, %function
skips_far:
	push {r4, lr}
	cbz r2, 2f
	dls lr, r2
1:
	vldrw.32 q3, [r1], #16
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	cmp r3, #0
	beq 3f
	dls lr, r3
5:
	vldrw.32 q3, [r1], #16
	vstrw.32 q3, [r0], #16
	le lr, 5b
	pop {r4, pc}
	.space 4200
3:
	movs r0, #1
	pop {r4, pc}
	.size skips_far, . - skips_far

@ Code for another section stands in the loop.
@ expect interrupted: made a hardware loop
	.global interrupted
	.type interrupted, %function
interrupted:
	@ lathe: returns r0 r1 q0
1:
	ldr r3, [r1], #4
	.pushsection .text.cold, "ax"
	.size interrupted, 4
	nop
	.popsection
	str r3, [r0], #4
	subs r2, #1
	bne 1b
	bx lr
	.size interrupted, . - interrupted

@ A handler may read r9 as its static base, so r8 is borrowed for LR instead.
@ expect static_base: stack +4 bytes
	.global static_base
	.type static_base, %function
static_base:
	@ lathe: returns r0 r1 q0
	push {r4-r7, r10, r11, lr}
	movs r2, #100
1:
	ldm r1!, {r3-r7, r10-r12}
	ldr lr, [r1], #4
	stm r0!, {r3-r7, r10-r12}
	str lr, [r0], #4
	mov r3, r2
	subs r2, r3, #1
	cmp r2, #0
	bne 1b
	@ lathe: live r2
	pop {r4-r7, r10, r11, pc}
	.size static_base, . - static_base
