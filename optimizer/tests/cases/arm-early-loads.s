@ cortex-m55 -O2 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ A trip loads two vectors' worth before it stores, so the arrays must be that far apart.
@ expect copy_eight: vectorized
	.global copy_eight
	.type copy_eight, %function
copy_eight:
	@ lathe: returns r0
	push {r4-r11, lr}
	cmp r2, #0
	ble 9f
1:
	ldrd r4, r5, [r1]
	ldrd r6, r7, [r1, #8]
	ldrd r8, r9, [r1, #16]
	ldrd r10, r11, [r1, #24]
	adds r1, #32
	strd r4, r5, [r0]
	strd r6, r7, [r0, #8]
	strd r8, r9, [r0, #16]
	strd r10, r11, [r0, #24]
	adds r0, #32
	subs r2, #1
	bne 1b
9:
	pop {r4-r11, pc}
	.size copy_eight, . - copy_eight
