@ cortex-m55 -O2
@ Generated functions, shrunk for as long as a rule of the named place still decided what became of them.
	.syntax unified
	.thumb
	.text

@ analysis/idioms.rs, `magnitude_of`
	.p2align 2
	.global idioms_1
	.type idioms_1, %function
idioms_1:
.Lidioms_1_1:
	ldrsb r3, [r1, #1]!
	bic r3, r3, r3, asr #31
	strb r3, [r0, #1]!
	le lr, .Lidioms_1_1
	bx lr
	.size idioms_1, . - idioms_1

@ analysis/idioms.rs, `nested_extremum`
	.p2align 2
	.global idioms_2
	.type idioms_2, %function
idioms_2:
.Lidioms_2_1:
	ldrb r2, [r1, #1]!
	subs r2, r2, #0
	it ne
	movne r2, #1
	strb r2, [r0, #1]!
	le lr, .Lidioms_2_1
	bx lr
	.size idioms_2, . - idioms_2

@ analysis/interval.rs, `related`
	.p2align 2
	.global interval_1
	.type interval_1, %function
interval_1:
.Linterval_1_1:
	ldrsb r7, [r1, #0]
	cmp r7, #0
	csneg r7, r7, r7, lo
	strb r7, [r0, #0]
	add r0, r0, #1
	add r1, r1, #1
	add r3, r3, #-1
	cmp r3, #0
	bne .Linterval_1_1
	bx lr
	.size interval_1, . - interval_1

@ analysis/trips.rs, `twin_exits`
	.p2align 2
	.global trips_1
	.type trips_1, %function
trips_1:
1:
	adds r0, #4
	ble 2f
	le lr, 1b
	b 9f
2:
	str r4, [r0]
	le lr, 1b
9:
	bx lr
	.size trips_1, . - trips_1

@ analysis/trips.rs, `twin_exits`
	.p2align 2
	.global trips_2
	.type trips_2, %function
trips_2:
1:
	ldr r2, [r1], #4
	adds r0, #4
	beq 1b
	ble 2f
	cmp r0, r3
	bne 1b
	b 9f
2:
	str r4, [r0]
	cmp r0, r3
	bne 1b
9:
	bx lr
	.size trips_2, . - trips_2

@ function/align.rs, `align_loops`
	.p2align 2
	.global align_1
	.type align_1, %function
align_1:
.Lalign_1_1:
	ldrsb r3, [r1, #1]!
	bic r3, r3, r1, asr #31
	strb r3, [r0, #1]!
	le lr, .Lalign_1_1
	dls lr, r1
.Lalign_1_2:
	le lr, .Lalign_1_2
	bx lr
	.size align_1, . - align_1

@ passes/bench.rs, `binary`
	.p2align 2
	.global bench_1
	.type bench_1, %function
bench_1:
	clz r7, r7
.Lbench_1_1:
	strb r3, [r7, #255]!
	le lr, .Lbench_1_1
	bx lr
	.size bench_1, . - bench_1

@ target/arm/vector/arithmetic.rs, `compare`
	.p2align 2
	.global arithmetic_1
	.type arithmetic_1, %function
arithmetic_1:
1:
	cmp r5, #0
	bgt 3f
	bne 2f
3:
	str r4, [r0]
2:
	adds r0, #4
	subs r3, #1
	bne 1b
	bx lr
	.size arithmetic_1, . - arithmetic_1

@ target/arm/vector/memory.rs, `post_indexed`
	.p2align 2
	.global memory_1
	.type memory_1, %function
memory_1:
.Lmemory_1_1:
	ldrsh r3, [r1, #24]
	strh ip, [r1], #2
	smlalbb r4, r5, r0, r3
	le lr, .Lmemory_1_1
	bx lr
	.size memory_1, . - memory_1

@ target/arm/vector/memory.rs, `post_indexed`
	.p2align 2
	.global memory_2
	.type memory_2, %function
memory_2:
1:
	mov r4, r1
	movs r6, #0
	mov lr, #3
2:
	ldrsh r7, [r4], #128
	mla r6, r7, ip, r6
	le lr, 2b
	str r6, [r0], #4
	adds r1, r1, #2
	bne 1b
	bx lr
	.size memory_2, . - memory_2

@ target/arm/vector/memory.rs, `post_indexed`
	.p2align 2
	.global memory_3
	.type memory_3, %function
memory_3:
1:
	mov r5, r2
	movs r6, #0
	mov lr, #3
2:
	ldr ip, [r5], #2
	mla r6, r7, ip, r6
	le lr, 2b
	str r6, [r0], #4
	adds r1, r1, #2
	bne 1b
	bx lr
	.size memory_3, . - memory_3

@ target/arm/vector/mod.rs, `save`
	.p2align 2
	.global vector_1
	.type vector_1, %function
vector_1:
.Lvector_1_1:
	vmrs r2, p0
	bic r3, r3, r3, asr #31
	le lr, .Lvector_1_1
	bx lr
	.size vector_1, . - vector_1

@ target/arm/vector/recognize.rs, `maker`
	.p2align 2
	.global recognize_1
	.type recognize_1, %function
recognize_1:
	push {r4, r5, r6, lr}
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vmov.32 q3[2], r6
	vstrw.32 q3, [r0], #16
	le lr, 1b
	dls lr, r5
3:
	ldr r3, [r1], #4
	str r3, [r0], #4
	le lr, 3b
	pop {r4, r5, r6, pc}
	.size recognize_1, . - recognize_1

@ target/arm/vector/recognize.rs, `sums`
	.p2align 2
	.global recognize_2
	.type recognize_2, %function
recognize_2:
	push {r4, lr}
	dls lr, r3
1:
	vaddva.u8 r2, q3
	le lr, 1b
	dls lr, r1
3:
	ldrb r3, [r0], #2
	add r2, r2, r3
	le lr, 3b
	mov r0, r2
	pop {r4, pc}
	.size recognize_2, . - recognize_2

@ target/arm/vector/recognize.rs, `sums`
	.p2align 2
	.global recognize_3
	.type recognize_3, %function
recognize_3:
	push {r4, r5, r6, lr}
	dls lr, r3
1:
	vldrb.8 q3, [r0], #16
	vaddva.s8 r2, q3
	le lr, 1b
	dls lr, r5
3:
	ldrb r3, [r0], #1
	add r2, r3
	le lr, 3b
	mov r0, r2
	pop {r4, r5, r6, pc}
	.size recognize_3, . - recognize_3

@ target/arm/vector/recognize.rs, `sums`
	.p2align 2
	.global recognize_4
	.type recognize_4, %function
recognize_4:
	push {r4, r5, r6, lr}
	dls lr, r3
1:
	vldrb.8 q3, [r0], #16
	vaddva.u8 r2, q3
	adds r2, #1
	le lr, 1b
	dls lr, r5
3:
	ldrb r3, [r0], #1
	add r2, r3
	le lr, 3b
	mov r0, r2
	pop {r4, r5, r6, pc}
	.size recognize_4, . - recognize_4

@ target/arm/vector/recognize.rs, `sums`
	.p2align 2
	.global recognize_5
	.type recognize_5, %function
recognize_5:
	push {r4, r5, r6, lr}
	dls lr, r3
1:
	vldrb.8 q3, [r0], #16
	vaddva.u8 r2, q3
	le lr, 1b
	dls lr, r5
3:
	ldrb r3, [r0], #1
	cmp r3, #9
	it hi
	addhi r2, r3
	le lr, 3b
	mov r0, r2
	pop {r4, r5, r6, pc}
	.size recognize_5, . - recognize_5

@ target/arm/vector/recognize.rs, `totals_if_alike`
	.p2align 2
	.global recognize_6
	.type recognize_6, %function
recognize_6:
	push {r4, lr}
1:
	vldrb.8 q3, [r0], #16
	vaddva.u8 r2, q3
	le lr, 1b
	dls lr, r1
3:
	ldrb r3, [r0], #1
	add r2, r2, r3
	le lr, 3b
	pop {r4, pc}
	.size recognize_6, . - recognize_6

@ target/arm/vector/recognize.rs, `totals_if_alike`
	.p2align 2
	.global recognize_7
	.type recognize_7, %function
recognize_7:
	push {r4, r5, r6, lr}
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vstrw.32 q3, [r0, #16]!
	le lr, 1b
	dls lr, r5
3:
	ldr r3, [r1], #4
	str r3, [r0], #4
	le lr, 3b
	pop {r4, r5, r6, pc}
	.size recognize_7, . - recognize_7

@ target/arm/vector/recognize.rs, `totals_if_alike`
	.p2align 2
	.global recognize_8
	.type recognize_8, %function
recognize_8:
	push {r4, r5, r6, lr}
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vstrw.32 q3, [r0], #16
	le lr, 1b
	dls lr, r5
3:
	ldr r3, [r1], #4
	cmp r3, #0
	it gt
	strgt r3, [r0]
	adds r0, #4
	le lr, 3b
	pop {r4, r5, r6, pc}
	.size recognize_8, . - recognize_8

@ target/arm/vector/recognize.rs, `totals_if_alike`
	.p2align 2
	.global recognize_9
	.type recognize_9, %function
recognize_9:
	push {r4, r5, r6, lr}
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vstrw.32 q3, [r0], #16
	vldrw.32 q2, [r2], #16
	vstrw.32 q2, [r6], #16
	le lr, 1b
	dls lr, r5
3:
	ldr r3, [r1], #4
	ldr r4, [r2], #4
	str r3, [r0], #4
	str r4, [r6], #4
	le lr, 3b
	pop {r4, r5, r6, pc}
	.size recognize_9, . - recognize_9

@ target/arm/while_loop.rs, `absorb`
	.p2align 2
	.global while_loop_1
	.type while_loop_1, %function
while_loop_1:
.Lwhile_loop_1_1:
	ldr r3, [r2, #4]!
	str r3, [r2]
	le lr, .Lwhile_loop_1_1
	bx lr
	.size while_loop_1, . - while_loop_1

@ target/arm/while_loop.rs, `absorb`
	.p2align 2
	.global while_loop_2
	.type while_loop_2, %function
while_loop_2:
1:
	str r1, [r0], #4
	subs r3, #1
	bne 1b
	@ lathe: live flags
	pop {r4, r5, r6, pc}
	.size while_loop_2, . - while_loop_2

@ target/arm/write_back.rs, `give_streams_pointers`
	.p2align 2
	.global write_back_1
	.type write_back_1, %function
write_back_1:
	push {r4, r5, r6, r7, r8, r9, r10, fp, lr}
.Lwrite_back_1_1:
	add r4, r3, r0, lsl #1
	strh ip, [r4, #2]
	adds r0, r0, #1
	le lr, .Lwrite_back_1_1
	pop {r4, r5, r6, r7, r8, r9, r10, fp, pc}
	.size write_back_1, . - write_back_1

@ vectorize/body.rs, `flatten`
	.p2align 2
	.global body_1
	.type body_1, %function
body_1:
	push {r4, r5, r6, r7, r8, r5, lr}
.Lbody_1_1:
	ldr r8, .Lbody_1_2
	subs r1, r1, #1
	bne .Lbody_1_1
	pop {r4, r5, r6, r7, r8, r5, pc}
.Lbody_1_2:
	.word -32768
	.size body_1, . - body_1

@ vectorize/builder/exact.rs, `shift`
	.p2align 2
	.global exact_1
	.type exact_1, %function
exact_1:
1:
	ldrh r4, [r1], #2
	ldrh r5, [r2], #2
	muls r4, r5
	asr r4, #17
	strh r4, [r0], #2
	subs r3, #1
	bne 1b
	bx lr
	.size exact_1, . - exact_1

@ vectorize/builder/exact.rs, `shift`
	.p2align 2
	.global exact_2
	.type exact_2, %function
exact_2:
1:
	ldrsh r4, [r1], #2
	muls r4, r4
	lsr r4, #17
	strh r4, [r0], #2
	subs r3, #1024
	bne 1b
	bx lr
	.size exact_2, . - exact_2

@ vectorize/builder/mod.rs, `complemented`
	.p2align 2
	.global builder_1
	.type builder_1, %function
builder_1:
.Lbuilder_1_1:
	mov r3, #0x40000000
	bic r3, r3, r1, asr #31
	strb r3, [r0, #1]!
	le lr, .Lbuilder_1_1
	bx lr
	.size builder_1, . - builder_1

@ vectorize/candidate.rs, `check_shape`
	.p2align 2
	.global candidate_1
	.type candidate_1, %function
candidate_1:
	dlstp.32 lr, r2
.Lcandidate_1_1:
	letp lr, .Lcandidate_1_1
	bx lr
	.size candidate_1, . - candidate_1

@ vectorize/candidate.rs, `of`
	.p2align 2
	.global candidate_2
	.type candidate_2, %function
candidate_2:
.Lcandidate_2_1:
	bic r3, r3, r3, asr #31
	ldrsb r3, [r1, #1]!
	strb r3, [r0, #1]!
	le lr, .Lcandidate_2_1
	bx lr
	.size candidate_2, . - candidate_2

@ vectorize/candidate.rs, `of`
	.p2align 2
	.global candidate_3
	.type candidate_3, %function
candidate_3:
	b .Lcandidate_3_1
3:
	mov r2, r2
	ldrb r3, [r0], #128
.Lcandidate_3_1:
	add r2, r2, r3
	le lr, 3b
	bx lr
	.size candidate_3, . - candidate_3

@ vectorize/choose.rs, `choose`
	.p2align 2
	.global choose_1
	.type choose_1, %function
choose_1:
.Lchoose_1_1:
	bic r3, r3, r1, asr #0
	le lr, .Lchoose_1_1
	bx lr
	.size choose_1, . - choose_1

@ vectorize/choose.rs, `choose`
	.p2align 2
	.global choose_2
	.type choose_2, %function
choose_2:
.Lchoose_2_1:
	sub lr, r9, r6
	mov r0, r6
	movs r2, #0
.Lchoose_2_2:
	ldrh ip, [r0, #2]!
	smlabb r2, r3, ip, r2
	le lr, .Lchoose_2_2
	sbfx r2, r2, #15, #16
	strh r2, [r4, #2]!
	cmp r8, r4
	bne .Lchoose_2_1
	bx lr
	.size choose_2, . - choose_2

@ vectorize/mod.rs, `hint_for`
	.p2align 2
	.global vectorize_1
	.type vectorize_1, %function
vectorize_1:
1:
	@ lathe: vectorize width=2
	bne 1b
2:
	str r2, [r1], #4
	subs r2, #1
	bne 2b
	bx lr
	.size vectorize_1, . - vectorize_1

@ vectorize/place.rs, `make_checks`
	.p2align 2
	.global place_1
	.type place_1, %function
place_1:
	mov r3, #1
1:
	vldmia r2!, {s14}
	@ lathe: vectorize width=4
	vstmia r0!, {s15}
	subs r3, r3, #1
	bne 1b
	bx lr
	.size place_1, . - place_1

@ vectorize/reduction.rs, `classify`
	.p2align 2
	.global reduction_1
	.type reduction_1, %function
reduction_1:
3:
	ldrb r3, [r0], #128
	ldrsb ip, [r2, #3]
	add r2, r2, r3
	le lr, 3b
	bx lr
	.size reduction_1, . - reduction_1

@ vectorize/reduction.rs, `reduction`
	.p2align 2
	.global reduction_2
	.type reduction_2, %function
reduction_2:
.Lreduction_2_1:
	movt r0, #0x4000
	le lr, .Lreduction_2_1
	bx lr
	.size reduction_2, . - reduction_2

@ vectorize/remainder.rs, `merge`
	.p2align 2
	.global remainder_1
	.type remainder_1, %function
remainder_1:
	push {r4, r5, r6, lr}
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vstrw.32 q3, [r0], #16
	le lr, 1b
	dls lr, r5
3:
	ldr r3, [r1], #4
	str r3, [r0], #4
	ldr r3, [r1], #4
	str r3, [r0], #4
	le lr, 3b
	pop {r4, r5, r6, pc}
	.size remainder_1, . - remainder_1

	.global uses_1
	.type uses_1, %function
uses_1:
	push	{r4, r5, r6, r7, r8, r9, r10, fp, lr}
	it	ge
	movge	r9, #40
	bic	r3, r9, r9, asr #31
	sbfx	r3, r3, #0, #31
	beq	.Luses_1_863
	lsl	lr, r3, #1
	sub	lr, lr, #2
	lsr	lr, lr, #1
	add	lr, lr, #1
	sub	r4, fp, #2
	lsl	r10, r3, #1
.Luses_1_864:
	ldrh	r3, [r7, #2]!
	strh	r3, [r0], #2
	le	lr, .Luses_1_864
	cmp	r2, #0
	ble	.Luses_1_868
	asrs	r9, r9, #1
.Luses_1_867:
	dls	lr, r9
	sub	r4, fp, #2
.Luses_1_868:
.Luses_1_871:
	ldrsh	r3, [ip], #2
	strh	r3, [r4, #2]!
	le	lr, .Luses_1_871
.Luses_1_866:
	pop	{r4, r5, r6, r7, r8, r9, r10, fp, pc}
.Luses_1_863:
	bne	.Luses_1_867
	b	.Luses_1_866
	.size uses_1, . - uses_1

	.global mirror_1
	.type mirror_1, %function
mirror_1:
	push	{r4, r5, r6, r7, r8, r9, lr}
.Lmirror_1_1031:
	add	r0, r0, ip
	add	ip, ip, #1
	le	lr, .Lmirror_1_1031
	pop	{r4, r5, r6, r7, r8, r9, pc}
.Lmirror_1_1033:
	pop	{r4, r5, r6, r7, r8, r9, pc}
	.size mirror_1, . - mirror_1
