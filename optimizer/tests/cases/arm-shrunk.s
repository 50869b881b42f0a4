@ cortex-m55
@ Generated functions, shrunk for as long as a rule of the named place still decided what became of them.
	.syntax unified
	.thumb
	.text

@ analysis/idioms.rs, `clamp`
	.p2align 2
	.global idioms_1
	.type idioms_1, %function
idioms_1:
	cmp r4, #0
	it gt
	movgt r4, #0
	cmp r4, #127
	it gt
	movgt r4, #127
	vstrw.32 q1, [r0], #16
	bx lr
	.size idioms_1, . - idioms_1

@ analysis/player.rs, `literal`
	.p2align 2
	.global player_1
	.type player_1, %function
player_1:
1:
	ldr r4, [r1], #4
	ldr r5, 7f
	subs r3, #1
	bne 1b
	bx lr
7:
	.word other
	.size player_1, . - player_1

@ analysis/probe.rs, `copy_of`
	.p2align 2
	.global probe_1
	.type probe_1, %function
probe_1:
	dls lr, r4
	vpnot
	bx lr
	.size probe_1, . - probe_1

@ analysis/recurrence.rs, `next_trip`
	.p2align 2
	.global recurrence_1
	.type recurrence_1, %function
recurrence_1:
1:
	bgt 1b
	vctp.32 r3
	subs r3, #4
	bgt 1b
	bx lr
	.size recurrence_1, . - recurrence_1

@ analysis/recurrence.rs, `stride`
	.p2align 2
	.global recurrence_2
	.type recurrence_2, %function
recurrence_2:
1:
	uxth r6, r6
	vctp.32 r3
	subs r3, #4
	bgt 1b
	bx lr
	.size recurrence_2, . - recurrence_2

@ analysis/staircase.rs, `single_trip_exceptions`
	.p2align 2
	.global staircase_1
	.type staircase_1, %function
staircase_1:
	asrs lr, r3, #3
	beq .Lstaircase_1_1
.Lstaircase_1_2:
	vldrh.u16 q0, [r1], #16
	vmov q2, q1
	vand q1, q1, q3
	vmaxv.u16 r6, q1
	vmin.u16 q1, q1, q1
	vminv.s16 r6, q1
	vstrh.16 q2, [r0], #16
	subs lr, #1
	bne .Lstaircase_1_2
.Lstaircase_1_1:
	ands r8, r3, #7
	beq .Lstaircase_1_3
	vctp.16 r8
	vpsttt
	vldrht.u16 q0, [r1], #16
	vmovt q2, q1
	vandt q1, q1, q3
	vpst
	vmaxvt.u16 r6, q1
	vpst
	vmint.u16 q1, q1, q1
	vpstt
	vminvt.s16 r6, q1
	vstrht.16 q2, [r0], #16
.Lstaircase_1_3:
	bx lr
	.size staircase_1, . - staircase_1

@ analysis/staircase.rs, `single_trip_exceptions`
	.p2align 2
	.global staircase_2
	.type staircase_2, %function
staircase_2:
	push {r4-r8, lr}
	add lr, r3, #7
	lsrs lr, lr, #3
	wls lr, lr, .Lstaircase_2_1
.Lstaircase_2_2:
	vctp.16 r3
	sub r3, #8
	le lr, .Lstaircase_2_2
.Lstaircase_2_1:
	pop {r4-r8, pc}
	.size staircase_2, . - staircase_2

@ analysis/staircase.rs, `within`
	.p2align 2
	.global staircase_3
	.type staircase_3, %function
staircase_3:
1:
	vctp.32 r3
	vpst
	vstrwt.32 q1, [r0], #16
	subs r3, #4
	bne 1b
	bx lr
	.size staircase_3, . - staircase_3

@ analysis/trips.rs, `read_test`
	.p2align 2
	.global trips_1
	.type trips_1, %function
trips_1:
1:
	vstrw.32 q0, [r4]
	bne 1b
	bx lr
	.size trips_1, . - trips_1

@ env.rs, `rebuild`
	.p2align 2
	.global env_1
	.type env_1, %function
env_1:
	push {r4, lr}
1:
	vctp.32 r3
	subs r3, #4
	mov lr, #256
	bgt 1b
	pop {r4, pc}
	.size env_1, . - env_1

@ env.rs, `renamed`
	.p2align 2
	.global env_2
	.type env_2, %function
env_2:
	push {r4, lr}
1:
	push {r0, lr}
	adds r2, #16
	bne 1b
	pop {r4, pc}
	.size env_2, . - env_2

@ env.rs, `renamed`
	.p2align 2
	.global env_3
	.type env_3, %function
env_3:
	vmov.f32 s7, s0
	vstrh.16 q1, [r0]
	vpstt
	vldrht.u16 q0, [r1]
	vldrht.u16 q1, [r2]
	bx lr
	.size env_3, . - env_3

@ file/survey.rs, `find_regions`
	.p2align 2
	.global survey_1
	.type survey_1, %function
survey_1:
	push {r4, lr}
	ldr r2, =0x12345678
	movs r4, #-1
1:
	vidup.u32 q3, r4, #1
	vpst
	vstrwt.32 q3, [r0], #16
	cmp r2, r4
	bgt 1b
	pop {r4, pc}
	.size survey_1, . - survey_1
	.ltorg

@ function/align.rs, `align_loops`
	.p2align 2
	.global align_1
	.type align_1, %function
align_1:
	push {r4, lr}
	movs r4, #-1
1:
	vidup.u32 q3, r4, #1
	vpst
	vstrwt.32 q3, [r0], #16
	cmp r2, r4
	bgt 1b
@ 1 "a.c" 1
	pop {r4, pc}
@ 0 "" 2
	.size align_1, . - align_1

@ function/frame.rs, `reach`
	.p2align 2
	.global frame_1
	.type frame_1, %function
frame_1:
1:
	.cfi_startproc
	str r2, [r0], #4
	cmp r0, r2
	bne 1b
	.cfi_endproc
	bx lr
	.size frame_1, . - frame_1

@ function/lift.rs, `connect`
	.p2align 2
	.global lift_1
	.type lift_1, %function
lift_1:
	.word 4
1:
	vctp.32 r3
	subs r3, #4
	bgt 1b
	bx lr
	.size lift_1, . - lift_1

@ function/lift.rs, `find_entries`
	.p2align 2
	.global lift_2
	.type lift_2, %function
lift_2:
	vldr d0, 7f
	bx r2
1:
	bne 1b
	bx lr
	.p2align 3
7:
	.word 5
	.size lift_2, . - lift_2

@ passes/bench.rs, `by_shape`
	.p2align 2
	.global bench_1
	.type bench_1, %function
bench_1:
	push {r4-r9, lr}
.Lbench_1_1:
	ldrb r12, [r1, #0]
	add r1, r1, #1
	add r8, r8, #-8
	cmp r8, lr
	bhi .Lbench_1_1
	pop {r4-r9, pc}
	.size bench_1, . - bench_1

@ passes/bench.rs, `by_shape`
	.p2align 2
	.global bench_2
	.type bench_2, %function
bench_2:
	push {r4-r9, lr}
.Lbench_2_1:
	str r12, [r0, #0]
	add r0, r0, #4
	adds lr, lr, #1
	blt .Lbench_2_1
	pop {r4-r9, pc}
	.size bench_2, . - bench_2

@ passes/copies.rs, `backward`
	.p2align 2
	.global copies_1
	.type copies_1, %function
copies_1:
	push {r4-r6, lr}
	add r5, r4, r3, lsl #0
	vpnot
	add r0, r2, #2
	mov r0, r5
	pop {r4-r6, pc}
	.size copies_1, . - copies_1

@ passes/copies.rs, `backward`
	.p2align 2
	.global copies_2
	.type copies_2, %function
copies_2:
	vstrw.32 q0, [r1]
	adds r2, r1, #1
	bl other
	mov r4, r2
	bx lr
	.size copies_2, . - copies_2

@ passes/copies.rs, `coalesce_into_loop`
	.p2align 2
	.global copies_3
	.type copies_3, %function
copies_3:
	push {r0, lr}
	mov r3, lr
1:
	stm r3, {r0, r3}
	vpst
	vstrwt.32 q1, [r0], #16
	bne 1b
	pop {r0, pc}
	.size copies_3, . - copies_3

@ passes/copies.rs, `forward`
	.p2align 2
	.global copies_4
	.type copies_4, %function
copies_4:
	mov lr, r3
	vctp.32 r3
	svc 3
	bx lr
	.size copies_4, . - copies_4

@ passes/copies.rs, `forward`
	.p2align 2
	.global copies_5
	.type copies_5, %function
copies_5:
	push {r4, r5, r6, r7, r8, r10, fp, lr}
.Lcopies_5_1:
	ldrb r4, [r6, #1]!
	ldrb lr, [r2, ip]
	mov fp, lr
	lsrl r10, fp, #30
	umull r0, r1, r0, r10
	subs r3, r3, #1
	bne .Lcopies_5_1
	pop {r4, r5, r6, r7, r8, r10, fp, pc}
	.size copies_5, . - copies_5

@ passes/counter.rs, `choose_end`
	.p2align 2
	.global counter_1
	.type counter_1, %function
counter_1:
	push {r4, lr}
1:
	push {r4, lr}
	.rept 1030
	eor r1, r1, #256
	.endr
	subs r2, #1
	bne 1b
	pop {r4, pc}
	.size counter_1, . - counter_1

@ passes/counter.rs, `plan`
	.p2align 2
	.global counter_2
	.type counter_2, %function
counter_2:
	add lr, r3, #15
	lsrs lr, lr, #4
	beq .Lcounter_2_1
.Lcounter_2_2:
	vctp.8 r3
	sub r3, #16
	le lr, .Lcounter_2_2
.Lcounter_2_1:
	bx lr
	.size counter_2, . - counter_2

@ passes/hardware_loop.rs, `plan`
	.p2align 2
	.global hardware_loop_1
	.type hardware_loop_1, %function
hardware_loop_1:
	cbz r3, .Lhardware_loop_1_1
.Lhardware_loop_1_2:
	bx lr
.Lhardware_loop_1_1:
	adds r5, r5, #1
	movt r1, #0x4000
	cmp r5, r9
	beq .Lhardware_loop_1_2
	adds r5, r5, #1
	cmp r5, r9
	bne .Lhardware_loop_1_1
	b .Lhardware_loop_1_2
	.size hardware_loop_1, . - hardware_loop_1

@ passes/hardware_loop.rs, `plan`
	.p2align 2
	.global hardware_loop_2
	.type hardware_loop_2, %function
hardware_loop_2:
	dlstp.32 lr, r3
2:
	vstrw.32 q1, [r0]
	adds r0, #16
	subs r2, #1
	bne 2b
	bx lr
	.size hardware_loop_2, . - hardware_loop_2

@ passes/recompute.rs, `without`
	.p2align 2
	.global recompute_1
	.type recompute_1, %function
recompute_1:
	push {r2, lr}
	vaddva.u8 r2, q3
3:
	ldr r3, [r0], #128
	eor r2, r0, fp
	add r2, r2, r3
	le lr, 3b
	mov r0, r2
	pop {r2, pc}
	.size recompute_1, . - recompute_1

@ passes/uses.rs, `commit`
	.p2align 2
	.global uses_1
	.type uses_1, %function
uses_1:
	add r0, r8, #-4
	vpst
	vstrwt.32 q0, [r0]
	add r0, r8, #-4
	bx lr
	.size uses_1, . - uses_1

@ passes/uses.rs, `commit`
	.p2align 2
	.global uses_2
	.type uses_2, %function
uses_2:
	push {r4, r5, lr}
	add r5, r1, #16
	add r4, r1, #8
	ldr r2, [r5]
	str r1, [r4]
	vstrw.32 q1, [r0], #16
	pop {r4, r5, pc}
	.size uses_2, . - uses_2

@ target/arm/absorb.rs, `absorb`
	.p2align 2
	.global absorb_1
	.type absorb_1, %function
absorb_1:
	movs r3, #7
	vdup.16 q0, r3
	vdup.16 q0, r3
	bx lr
	.size absorb_1, . - absorb_1

@ target/arm/address.rs, `base_and_offset`
	.p2align 2
	.global address_1
	.type address_1, %function
address_1:
1:
@ 1 "a.c" 1
	ldr r4, [r1]
@ 0 "" 2
	adds r1, #4
	subs r3, #1
	bne 1b
	bx lr
	.size address_1, . - address_1

@ target/arm/address.rs, `base_and_offset`
	.p2align 2
	.global address_2
	.type address_2, %function
address_2:
	mov r2, #0
	vctp.8 r1
	mov r0, r2
	ldrh r1, [r2, r2]
	bx lr
	.size address_2, . - address_2

@ target/arm/fold.rs, `approach`
	.p2align 2
	.global fold_1
	.type fold_1, %function
fold_1:
	beq 2f
1:
	vstrw.32 q0, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	pld [r1]
	beq 9f
	vctp.32 r2
	vpst
	vstrwt.32 q0, [r0]
9:
	bx lr
	.size fold_1, . - fold_1

@ target/arm/fold.rs, `approach`
	.p2align 2
	.global fold_2
	.type fold_2, %function
fold_2:
	beq 2f
1:
	vstrw.32 q3, [r0], #16
	le lr, 1b
	b 3f
3:
	b 6f
6:
	b 7f
7:
	b 8f
8:
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vpst
	vstrwt.32 q3, [r0]
9:
	bx lr
	.size fold_2, . - fold_2

@ target/arm/fold.rs, `approach`
	.p2align 2
	.global fold_3
	.type fold_3, %function
fold_3:
	beq 2f
	bl other
1:
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vpst
	vstrwt.32 q3, [r0]
9:
	bx lr
	.size fold_3, . - fold_3

@ target/arm/fold.rs, `plan_fold`
	.p2align 2
	.global fold_4
	.type fold_4, %function
fold_4:
	push {r4, r5, r6, lr}
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vstrw.32 q3, [r0], #16
	le lr, 1b
	vmov q1, q3
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vpst
	vstrwt.32 q3, [r0]
9:
	pop {r4, r5, r6, pc}
	.size fold_4, . - fold_4

@ target/arm/fold.rs, `recognize`
	.p2align 2
	.global fold_5
	.type fold_5, %function
fold_5:
	beq 2f
1:
	str r3, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vpst
	vstrwt.32 q3, [r0]
9:
	bx lr
	.size fold_5, . - fold_5

@ target/arm/fold.rs, `recognize`
	.p2align 2
	.global fold_6
	.type fold_6, %function
fold_6:
	beq 2f
2:
1:
	vstrw.32 q3, [r0], #16
	le lr, 1b
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vpst
	vstrwt.32 q3, [r0]
9:
	bx lr
	.size fold_6, . - fold_6

@ target/arm/fold.rs, `recognize`
	.p2align 2
	.global fold_7
	.type fold_7, %function
fold_7:
	beq 2f
	dlstp.32 lr, r4
1:
	vstrw.32 q3, [r0], #16
	letp lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vpst
	vstrwt.32 q3, [r0]
9:
	bx lr
	.size fold_7, . - fold_7

@ target/arm/fold.rs, `recognize`
	.p2align 2
	.global fold_8
	.type fold_8, %function
fold_8:
	push {r4, r5, r6, lr}
	lsrs r4, r2, #2
	beq 2f
	beq 2f
	dls lr, r4
1:
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vpst
	vstrwt.32 q3, [r0]
9:
	pop {r4, r5, r6, pc}
	.size fold_8, . - fold_8

@ target/arm/fold.rs, `recognize`
	.p2align 2
	.global fold_9
	.type fold_9, %function
fold_9:
	push {r4, r5, r6, lr}
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	and r2, r2, #3
	cmp r2, #1
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vpst
	vstrwt.32 q3, [r0]
9:
	pop {r4, r5, r6, pc}
	.size fold_9, . - fold_9

@ target/arm/fold.rs, `recognize`
	.p2align 2
	.global fold_10
	.type fold_10, %function
fold_10:
	push {r4-r8, lr}
	lsrs lr, r3, #4
	wls lr, lr, .Lfold_10_1
.Lfold_10_2:
	vldrb.u8 q0, [r1], #16
	vmax.s8 q2, q0, q2
	le lr, .Lfold_10_2
.Lfold_10_1:
	ands r8, r3, #15
	beq .Lfold_10_3
	vctp.8 r8
	vpstt
	vldrbt.u8 q0, [r1], #16
	vmaxt.s8 q2, q0, q2
.Lfold_10_3:
	pop {r4-r8, pc}
	.size fold_10, . - fold_10

@ target/arm/fold.rs, `recognize`
	.p2align 2
	.global fold_11
	.type fold_11, %function
fold_11:
	wls lr, r1, .Lfold_11_1
.Lfold_11_2:
	vstrb.8 q0, [r0], #16
	le lr, .Lfold_11_2
.Lfold_11_1:
	ands r0, r3, #3
	beq .Lfold_11_3
	vctp.32 r3
	vpst
	vldrwt.u32 q0, [r2]
.Lfold_11_3:
	bx lr
	.size fold_11, . - fold_11

@ target/arm/fold.rs, `remove_tail`
	.p2align 2
	.global fold_12
	.type fold_12, %function
fold_12:
	push {r4, r5, r6, lr}
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vstrw.32 q3, [r0], #16
	le lr, 1b
	adds r5, #1
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vpst
	vstrwt.32 q3, [r0]
9:
	str r5, [r6]
	pop {r4, r5, r6, pc}
	.size fold_12, . - fold_12

@ target/arm/fold.rs, `skip_tail`
	.p2align 2
	.global fold_13
	.type fold_13, %function
fold_13:
	push {r4, r5, r6, lr}
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vstrw.32 q3, [r0], #16
	le lr, 1b
	movs r3, #0
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vpst
	vstrwt.32 q3, [r0]
	movs r5, #1
9:
	movs r0, #0
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size fold_13, . - fold_13

@ target/arm/lanes.rs, `step`
	.p2align 2
	.global lanes_1
	.type lanes_1, %function
lanes_1:
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vstrw.32 q3, [r0], #16
	le lr, 1b
	ldr r6, [sp]
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vpst
	vstrwt.32 q3, [r0]
9:
	bx lr
	.size lanes_1, . - lanes_1

@ target/arm/masks.rs, `exchange_compares`
	.p2align 2
	.global masks_1
	.type masks_1, %function
masks_1:
	push {r4, r5, lr}
	vcmp.i32 eq, q0, q1
	vmrs r4, p0
	vcmp.i32 ne, q2, q1
	vmrs r5, p0
	vctp.32 r4
	vpst
	vstrwt.32 q1, [r0], #16
	str r5, [r2], #4
	pop {r4, r5, pc}
	.size masks_1, . - masks_1

@ target/arm/masks.rs, `exchange_compares`
	.p2align 2
	.global masks_2
	.type masks_2, %function
masks_2:
	push {r4, r5, lr}
	vcmp.i32 eq, q0, q1
	vmrs r4, p0
	vpnot
	vmrs r5, p0
	vmsr p0, r4
	vpst
	vstrwt.32 q1, [r0], #16
	str r5, [r2], #4
	pop {r4, r5, pc}
	.size masks_2, . - masks_2

@ target/arm/masks.rs, `tail_mask`
	.p2align 2
	.global masks_3
	.type masks_3, %function
masks_3:
	vctp.32 r3
	vpst
	vctpt.32 r3
	vpst
	vstrwt.32 q1, [r0], #16
	bx lr
	.size masks_3, . - masks_3

@ target/arm/mod.rs, `saturate`
	.p2align 2
	.global arm_1
	.type arm_1, %function
arm_1:
	cmp r4, #0
	it lt
	movlt r4, #0
	cmp r4, #100
	it gt
	movgt r4, #100
	vstrw.32 q1, [r0], #16
	bx lr
	.size arm_1, . - arm_1

@ target/arm/mod.rs, `shorter`
	.p2align 2
	.global arm_2
	.type arm_2, %function
arm_2:
	add r4, r5
	mov r4, r4
	vpnot
	bx lr
	.size arm_2, . - arm_2

@ target/arm/saved_masks.rs, `reloads`
	.p2align 2
	.global saved_masks_1
	.type saved_masks_1, %function
saved_masks_1:
	push {r4, r5, r6, lr}
	and r4, r3, #3
	vctp.32 r4
	vmrs r5, p0
	it ne
	strhne r5, [sp]
	add sp, #8
	pop {r4, r5, r6, pc}
	.size saved_masks_1, . - saved_masks_1

@ target/arm/saved_masks.rs, `reloads`
	.p2align 2
	.global saved_masks_2
	.type saved_masks_2, %function
saved_masks_2:
	push {r4, r5, r6, lr}
	and r4, r3, #3
	vctp.32 r4
	vmrs r5, p0
	strb r5, [sp]
	add sp, #8
	pop {r4, r5, r6, pc}
	.size saved_masks_2, . - saved_masks_2

@ target/arm/saved_masks.rs, `reloads`
	.p2align 2
	.global saved_masks_3
	.type saved_masks_3, %function
saved_masks_3:
	push {r4, r5, r6, lr}
	and r4, r3, #3
	vctp.32 r4
	vmrs r5, p0
	strh r5, [sp]
	ldrb r5, [sp]
	add sp, #8
	pop {r4, r5, r6, pc}
	.size saved_masks_3, . - saved_masks_3

@ target/arm/saved_masks.rs, `send_count`
	.p2align 2
	.global saved_masks_4
	.type saved_masks_4, %function
saved_masks_4:
	and r3, r1, #3
	vctp.32 r3
	vmrs r3, p0
	and r3, r3, #3
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	bx lr
	.size saved_masks_4, . - saved_masks_4

@ target/arm/saved_masks.rs, `send_count`
	.p2align 2
	.global saved_masks_5
	.type saved_masks_5, %function
saved_masks_5:
	push {r4, r5, r6, lr}
	add r4, r3, r1
	eor r4, #5
	and r4, r4, #3
	vctp.32 r4
	movs r4, #0
	vmrs r5, p0
	strh r5, [sp]
	add sp, #8
	pop {r4, r5, r6, pc}
	.size saved_masks_5, . - saved_masks_5

@ target/arm/schedule.rs, `plan`
	.p2align 2
	.global schedule_1
	.type schedule_1, %function
schedule_1:
1:
	.rept 70
	vldrw.32 q2, [r1], #16
	vadd.i32 q1, q1, q1
	vadd.i32 q1, q1, q2
	vstrw.32 q1, [r0], #16
	.endr
	bne 1b
	bx lr
	.size schedule_1, . - schedule_1

@ target/arm/slots.rs, `loads`
	.p2align 2
	.global slots_1
	.type slots_1, %function
slots_1:
	mov r3, #0
	vctp.32 r3
	vmrs r3, p0
	strh r3, [sp, #4]
.Lslots_1_1:
	bne .Lslots_1_1
	bx lr
	.size slots_1, . - slots_1

@ target/arm/slots.rs, `step`
	.p2align 2
	.global slots_2
	.type slots_2, %function
slots_2:
	push {r4, r5, r6, lr}
	and r4, r3, #3
	vctp.32 r4
	vmrs r5, p0
	strh r5, [sp]
	ldrex r6, [sp]
	add sp, #8
	pop {r4, r5, r6, pc}
	.size slots_2, . - slots_2

@ target/arm/tail.rs, `compared_indices`
	.p2align 2
	.global tail_1
	.type tail_1, %function
tail_1:
	cmp r3, #0
	ble 9f
	adds r4, r3, #3
	lsrs r4, #2
	vdup.16 q3, r3
	movs r2, #0
1:
	vidup.u32 q2, r2, #1
	vcmp.u32 hi, q3, q2
	subs r4, #1
	bne 1b
9:
	bx lr
	.size tail_1, . - tail_1

@ target/arm/tail.rs, `compared_indices`
	.p2align 2
	.global tail_2
	.type tail_2, %function
tail_2:
	cmp r3, #0
	ble 9f
	movs r2, #1
1:
	vidup.u32 q2, r2, #1
	vcmp.s32 lt, q2, r3
	subs r4, #1
	bne 1b
9:
	bx lr
	.size tail_2, . - tail_2

@ target/arm/tail.rs, `compared_indices`
	.p2align 2
	.global tail_3
	.type tail_3, %function
tail_3:
	movs r2, #16
	vdup.32 q3, r3
1:
	vidup.u32 q2, r2, #1
	vcmp.u32 hi, q3, q2
	vpst
	vstrwt.32 q1, [r2], #16
	bne 1b
	bx lr
	.size tail_3, . - tail_3

@ target/arm/tail.rs, `compared_indices`
	.p2align 2
	.global tail_4
	.type tail_4, %function
tail_4:
	vdup.32 q3, r3
	mov r2, #-4
1:
	vidup.u32 q2, r2, #1
	vcmp.u32 hi, q3, q2
	subs r4, #1
	bne 1b
	bx lr
	.size tail_4, . - tail_4

@ target/arm/tail.rs, `compared_indices`
	.p2align 2
	.global tail_5
	.type tail_5, %function
tail_5:
	vdup.8 q3, r3
	movs r2, #0
1:
	vidup.u8 q2, r2, #1
	vcmp.u8 hi, q3, q2
	subs r4, #1
	bne 1b
	bx lr
	.size tail_5, . - tail_5

@ target/arm/tail.rs, `predicate`
	.p2align 2
	.global tail_6
	.type tail_6, %function
tail_6:
1:
	vctp.32 r3
	adc r0, r2, #4
	subs r3, #4
	bgt 1b
	bx lr
	.size tail_6, . - tail_6

@ target/arm/while_loop.rs, `absorb`
	.p2align 2
	.global while_loop_1
	.type while_loop_1, %function
while_loop_1:
	push {r4, lr}
	cmp r3, #0
@ 1 "a.c" 1
	beq 9f
@ 0 "" 2
	dls lr, r3
1:
	vstrw.32 q1, [r0], #16
	le lr, 1b
9:
	pop {r4, pc}
	.size while_loop_1, . - while_loop_1

@ target/arm/while_loop.rs, `absorb`
	.p2align 2
	.global while_loop_2
	.type while_loop_2, %function
while_loop_2:
	push {r4, lr}
	cmp r3, #0
	it eq
	beq 9f
	dls lr, r3
1:
	vstrw.32 q1, [r0], #16
	le lr, 1b
9:
	pop {r4, pc}
	.size while_loop_2, . - while_loop_2

@ target/arm/while_loop.rs, `absorb`
	.p2align 2
	.global while_loop_3
	.type while_loop_3, %function
while_loop_3:
	push {r4, lr}
	wls lr, r3, 9f
	dls lr, r3
1:
	vstrw.32 q1, [r0], #16
	le lr, 1b
9:
	pop {r4, pc}
	.size while_loop_3, . - while_loop_3

@ target/arm/while_loop.rs, `absorb`
	.p2align 2
	.global while_loop_4
	.type while_loop_4, %function
while_loop_4:
	push {r4-r7, lr}
	movs r3, #0
	ble .Lwhile_loop_4_1
.Lwhile_loop_4_2:
	mla lr, r7, r3, r3
	strh lr, [r0, #0]
	add r0, r0, #2
	add r3, r3, #-1
	cmp r3, #0
	bne .Lwhile_loop_4_2
.Lwhile_loop_4_1:
	pop {r4-r7, pc}
	.size while_loop_4, . - while_loop_4

@ target/arm/while_loop.rs, `start_of`
	.p2align 2
	.global while_loop_5
	.type while_loop_5, %function
while_loop_5:
	push {r4, lr}
	cmp r3, #0
	beq 9f
@ 1 "a.c" 1
	dls lr, r3
@ 0 "" 2
1:
	vstrw.32 q1, [r0], #16
	le lr, 1b
9:
	pop {r4, pc}
	.size while_loop_5, . - while_loop_5

@ target/arm/write_back.rs, `assign_pointers`
	.p2align 2
	.global write_back_1
	.type write_back_1, %function
write_back_1:
1:
	add r3, r4, r7
	vpst
	vdupt.32 q0, r3
	subs r3, r3, #16
	adds r7, #16
	vstrw.32 q0, [r3]
	bne 1b
	bic r3, r3, #1
	bx lr
	.size write_back_1, . - write_back_1

@ target/arm/write_back.rs, `find_streams`
	.p2align 2
	.global write_back_2
	.type write_back_2, %function
write_back_2:
1:
	add r4, r1, r2
	vldrw.32 q1, [r4, #16]
	adds r2, #16
	bne 1b
	bx lr
	.size write_back_2, . - write_back_2

@ target/arm/write_back.rs, `find_streams`
	.p2align 2
	.global write_back_3
	.type write_back_3, %function
write_back_3:
1:
	adds r3, r2, r7
	vstrw.32 q0, [r3]
	adds r4, #16
	bne 1b
	bx lr
	.size write_back_3, . - write_back_3

@ target/arm/write_back.rs, `find_streams`
	.p2align 2
	.global write_back_4
	.type write_back_4, %function
write_back_4:
1:
	adds r3, r4, r2
	vstrw.32 q2, [r3]
	add r4, #16
	bne 1b
	bx lr
	.size write_back_4, . - write_back_4

@ target/arm/write_back.rs, `fold_in_block`
	.p2align 2
	.global write_back_5
	.type write_back_5, %function
write_back_5:
.Lwrite_back_5_1:
	subs r0, r0, #4
	ldrsb r5, [r0, #0]
	add r0, r0, #1
	add r3, r3, #-1
	cmp r3, #0
	bne .Lwrite_back_5_1
	bx lr
	.size write_back_5, . - write_back_5

	.global absorb_2
	.type absorb_2, %function
absorb_2:
	push {r4-r8, lr}
	mov lr, #5
.Labsorb_2_top:
	vpstt
	vldrwt.u32 q0, [r1], #16
	vpnott
	vpstt
	vmlat.s32 q3, q3, r4
	vminvt.s32 r6, q1
	subs r12, #1
	bne .Labsorb_2_top
	str lr, [r5, #112]
	pop {r4-r8, pc}
	.size absorb_2, . - absorb_2
