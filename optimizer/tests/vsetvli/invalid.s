# One path has no setting.
	.globl unset
	.type unset, @function
unset:
	beqz a2, 1f
	vsetivli zero, 4, e32, m1, ta, ma
1:
	vse32.v v8, (a0)
	vse32.v v8, (a0)
	ret
	.size unset, . - unset

# The callee owes no valid type.
	.globl after_call
	.type after_call, @function
after_call:
	vsetivli zero, 4, e32, m1, ta, ma
	vse32.v v8, (a0)
	mv s0, ra
	call other
	mv ra, s0
	vmv1r.v v8, v9
	ret
	.size after_call, . - after_call

# No processor has this type.
	.globl reserved
	.type reserved, @function
reserved:
	vsetivli zero, 1, e64, mf8, ta, ma
	vse32.v v8, (a0)
	ret
	.size reserved, . - reserved

# The length cannot stay.
	.globl other_vlmax
	.type other_vlmax, @function
other_vlmax:
	vsetivli zero, 4, e32, m1, ta, ma
	vle32.v v8, (a1)
	vsetvli zero, zero, e32, m2, ta, ma
	vse32.v v8, (a0)
	ret
	.size other_vlmax, . - other_vlmax

# No processor has this type.
	.globl no_such_type
	.type no_such_type, @function
no_such_type:
	vsetvli zero, a1, e32, m1, ta, ma
	vse32.v v8, (a0)
	vsetvli zero, zero, e32, mf8, ta, ma
	ret
	.size no_such_type, . - no_such_type
