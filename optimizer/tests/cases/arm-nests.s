@ cortex-m55 -O2 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ Four rows share each load of the vector.
@ expect matrix_vector: the loop around it is vectorized instead
	.global matrix_vector
	.type matrix_vector, %function
matrix_vector:
	@ lathe: returns r0
	push {r4-r10, lr}
	cmp r3, #0
	ble 9f
	ldr r9, [sp, #32]
	cmp r9, #0
	ble 9f
	@ lathe: vectorize
1:
	mov r4, r2
	mov r5, r9
	movs r6, #0
2:
	ldrsh r7, [r1], #2
	ldrsh r8, [r4], #2
	mla r6, r7, r8, r6
	subs r5, #1
	bne 2b
	str r6, [r0], #4
	subs r3, #1
	bne 1b
9:
	pop {r4-r10, pc}
	.size matrix_vector, . - matrix_vector

@ Its sums would change order.
@ expect float_rows: needs --fast-math
	.global float_rows
	.type float_rows, %function
float_rows:
	@ lathe: returns r0
	push {r4-r10, lr}
	cmp r3, #0
	ble 9f
1:
	mov r4, r2
	movs r5, #16
	movs r6, #0
	vmov s0, r6
2:
	vldmia r1!, {s1}
	vldmia r4!, {s2}
	vfma.f32 s0, s1, s2
	subs r5, #1
	bne 2b
	vstmia r0!, {s0}
	subs r3, #1
	bne 1b
9:
	pop {r4-r10, pc}
	.size float_rows, . - float_rows

@ Taps outside the inner loop are read as scalars on each outer trip.
@ expect first_taps: the loop around it is vectorized instead
	.global first_taps
	.type first_taps, %function
first_taps:
	@ lathe: returns r0
	push {r4-r10, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r6, [r2]
	ldr r7, [r1], #4
	mul r6, r6, r7
	mov r9, r1
	adds r4, r2, #4
	movs r5, #10
2:
	ldr r7, [r9], #4
	ldr r8, [r4], #4
	mla r6, r7, r8, r6
	eor r6, r6, r7
	subs r5, #1
	bne 2b
	str r6, [r0], #4
	subs r3, #1
	bne 1b
9:
	pop {r4-r10, pc}
	.size first_taps, . - first_taps

@ Each lane has a column, if the rows are at least as long as the outer count.
@ expect down_columns: vectorized
	.global down_columns
	.type down_columns, %function
down_columns:
	@ lathe: returns r0
	push {r4-r10, lr}
	cmp r3, #0
	ble 9f
1:
	mov r4, r0
	movs r5, #20
	movs r6, #0
2:
	ldr r7, [r4]
	add r6, r7
	str r6, [r4]
	add r4, r2
	subs r5, #1
	bne 2b
	adds r0, #4
	subs r3, #1
	bne 1b
9:
	pop {r4-r10, pc}
	.size down_columns, . - down_columns

@ An outer trip reads the column of the next.
@ expect from_next_column: stores where other trips
	.global from_next_column
	.type from_next_column, %function
from_next_column:
	@ lathe: returns r0
	push {r4-r10, lr}
	cmp r3, #0
	ble 9f
1:
	mov r4, r0
	movs r5, #20
	movs r6, #0
2:
	ldr r7, [r4, #4]
	add r6, r7
	str r6, [r4]
	add r4, #256
	subs r5, #1
	bne 2b
	adds r0, #4
	subs r3, #1
	bne 1b
9:
	pop {r4-r10, pc}
	.size from_next_column, . - from_next_column

@ Only the last store of a total is made.
@ expect total_in_memory: the loop around it is vectorized instead
	.global total_in_memory
	.type total_in_memory, %function
total_in_memory:
	@ lathe: returns r0
	push {r4-r10, lr}
	cmp r3, #0
	ble 9f
1:
	mov r4, r1
	movs r5, #20
	movs r6, #0
2:
	ldr r7, [r4]
	add r6, r7
	str r6, [r0]
	add r4, #256
	subs r5, #1
	bne 2b
	adds r0, #4
	adds r1, #4
	subs r3, #1
	bne 1b
9:
	pop {r4-r10, pc}
	.size total_in_memory, . - total_in_memory
