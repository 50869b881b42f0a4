# rv64gcv
# Generated functions, shrunk for as long as a rule of the named place still decided what became of them.
	.option arch, +zba, +zbb
	.text

# target/riscv/vsetvli/flow.rs, `assign`
	.p2align 2
	.global flow_1
	.type flow_1, @function
flow_1:
	vsetvli zero, a1, e32, m1, ta, ma
	mv a1, a1
	vsetvli zero, a1, e32, m1, ta, ma
	vse32.v v8, (a0)
	ret
	.size flow_1, . - flow_1

# target/riscv/vsetvli/flow.rs, `set`
	.p2align 2
	.global flow_2
	.type flow_2, @function
flow_2:
.Lflow_2_1:
	sw a4, 0(a0)
	vsetvli zero, zero, e32, m2, ta, ma
	vle32.v v8, (a0)
	vsetvli zero, zero, e32, m2, ta, ma
	bnez a0, .Lflow_2_1
	ret
	.size flow_2, . - flow_2

# target/riscv/vsetvli/merge.rs, `merge`
	.p2align 2
	.global merge_1
	.type merge_1, @function
merge_1:
	vsetvli t0, a1, e32, m1, ta, ma
	add a1, a1, t0
	vsetvli a1, a5, 128
	vsetvli a1, a5, 0
	ret
	.size merge_1, . - merge_1

# target/riscv/vsetvli/merge.rs, `merge`
	.p2align 2
	.global merge_2
	.type merge_2, @function
merge_2:
	vsetvli zero, a2, e32, m1, ta, ma
	mv t1, a2
	vsetvli zero, t1, e16, mf2, ta, ma
	vnsrl.wi v9, v8, 16
	ret
	.size merge_2, . - merge_2

# target/riscv/vsetvli/merge.rs, `move_up`
	.p2align 2
	.global merge_3
	.type merge_3, @function
merge_3:
	vsetivli zero, 16, e32, m4, ta, ma
	vsetvli zero, a2, e32, m1, ta, ma
	vxor.vv v8, v8, v9
	vsetvli zero, t1, e16, mf2, ta, ma
	vse16.v v9, (a0)
	ret
	.size merge_3, . - merge_3

# target/riscv/vsetvli/merge.rs, `move_up`
	.p2align 2
	.global merge_4
	.type merge_4, @function
merge_4:
	vsetivli zero, 3, e32, m1, ta, ma
1:
	vmv.x.s a4, v8
	vsetivli zero, 1, e32, m1, ta, ma
	vse32.v v8, (a0)
	bnez a4, 1b
	ret
	.size merge_4, . - merge_4

# target/riscv/vsetvli/merge.rs, `move_up`
	.p2align 2
	.global merge_5
	.type merge_5, @function
merge_5:
	vsetvli a1, a1, 128
	vsetvli t0, a1, e32, m1, ta, ma
	vmv.x.s a1, v20
	vsetvli a1, a5, 0
	ret
	.size merge_5, . - merge_5

# target/riscv/vsetvli/merge.rs, `move_up`
	.p2align 2
	.global merge_6
	.type merge_6, @function
merge_6:
	vsetvli a2, a2, e32, mf2, ta, ma
	vsetvli zero, a2, e32, m1, ta, ma
	vsetvli zero, a2, e32, m1, ta, ma
	vnsrl.wi v9, v8, 8
	ret
	.size merge_6, . - merge_6

# target/riscv/vsetvli/mod.rs, `invariant`
	.p2align 2
	.global vsetvli_1
	.type vsetvli_1, @function
vsetvli_1:
1:
	beqz a3, 2f
	vsetivli zero, 4, e32, m1, ta, ma
	vse32.v v8, (a0)
2:
	bnez a2, 1b
	ret
	.size vsetvli_1, . - vsetvli_1

# target/riscv/vsetvli/mod.rs, `invariant`
	.p2align 2
	.global vsetvli_2
	.type vsetvli_2, @function
vsetvli_2:
1:
	vsetivli zero, 4, e32, m1, ta, ma
	vse32.v v8, (a0)
	beqz a3, 3f
2:
	lw a3, 0(a1)
3:
	bnez a3, 2b
	bnez a4, 1b
	ret
	.size vsetvli_2, . - vsetvli_2

# target/riscv/vsetvli/mod.rs, `invariant`
	.p2align 2
	.global vsetvli_3
	.type vsetvli_3, @function
vsetvli_3:
	vsetivli t0, 4, e32, m1, ta, ma
1:
	sw t0, 0(a1)
	vsetivli t0, 4, e32, m1, ta, ma
	bnez a4, 1b
	ret
	.size vsetvli_3, . - vsetvli_3

# target/riscv/vsetvli/mod.rs, `invariant`
	.p2align 2
	.global vsetvli_4
	.type vsetvli_4, @function
vsetvli_4:
	vsetivli zero, 3, e32, m1, ta, ma
1:
	vmv.x.s a4, v8
	vsetivli zero, 1, e32, m1, ta, ma
	bnez a4, 1b
	ret
	.size vsetvli_4, . - vsetvli_4

# target/riscv/vsetvli/mod.rs, `lower`
	.p2align 2
	.global vsetvli_5
	.type vsetvli_5, @function
vsetvli_5:
	vsetvl t0, a4, a4
	vsetivli zero, 4, e32, m2, ta, ma
	ret
	.size vsetvli_5, . - vsetvli_5

# target/riscv/vsetvli/model.rs, `shaped`
	.p2align 2
	.global model_1
	.type model_1, @function
model_1:
.Lmodel_1_1:
	vsetvli t0, a1, e32, mf8, ta, ma
	lw a1, 5(a1)
	vsetvli zero, zero, e32, m2, ta, ma
	bnez a4, .Lmodel_1_1
	j .Lmodel_1_1
	ret
	.size model_1, . - model_1

# target/riscv/vsetvli/model.rs, `shaped`
	.p2align 2
	.global model_2
	.type model_2, @function
model_2:
	vsetvli zero, a1, 33
	vsetvli zero, zero, e32, m2, tu, mu
	vsetvli zero, a1, 4
	ret
	.size model_2, . - model_2
