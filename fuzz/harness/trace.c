// A QEMU plugin that holds the memory accesses of each rewritten function against its original's: none may be added,
// changed or moved, and only lanes of vector loads may be lost. compare.c calls the markers, and trace.rs gives the
// addresses.
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The parts of QEMU's interface that are used. Debian does not ship its header.
struct block;
struct instruction;
enum { NO_REGISTERS = 0, LOADS_AND_STORES = 3 };
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*)(uint64_t, struct block *));
void qemu_plugin_register_vcpu_insn_exec_cb(struct instruction *, void (*)(unsigned, void *), int flags, void *);
void qemu_plugin_register_vcpu_mem_cb(struct instruction *, void (*)(unsigned, uint32_t, uint64_t, void *), int flags,
                                      int directions, void *);
size_t qemu_plugin_tb_n_insns(const struct block *);
struct instruction *qemu_plugin_tb_get_insn(const struct block *, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct instruction *);
size_t qemu_plugin_insn_size(const struct instruction *);
const void *qemu_plugin_insn_data(const struct instruction *);
unsigned qemu_plugin_mem_size_shift(uint32_t access);
bool qemu_plugin_mem_is_store(uint32_t access);
int qemu_plugin_version = 1;

// The arguments, in order. Each pair is a range.
enum { ORIGINAL, REWRITTEN, COMPARE, CODE, CODE_END, ARENA, ARENA_END, OUT, OUT_END, DATA, VARIABLES, IMAGE_END,
       SAME_ACCESSES, MAY_STRAY, SETTINGS };
static uint64_t settings[SETTINGS];
static const char *architecture;

enum { LONGEST = 1 << 20 };
// Each version has global variables of its own, so their addresses cannot be compared.
enum { SOME_GLOBAL = 0 };
struct access { uint64_t address; uint8_t bytes; bool is_store, is_lane; };
static struct trace { size_t length; struct access accesses[LONGEST]; } traces[2], *current = traces;

static bool within(int range, uint64_t address) { return settings[range] <= address && address < settings[range + 1]; }

// QEMU 7.2 can go on reporting accesses for an instruction after it has jumped away, into the harness too.
static bool is_in_code;
static void enter_block(unsigned cpu, void *is_traced) { is_in_code = is_traced; }

// The harness's variables change between calls, and a store to them or to the TOC spoils every later case too.
static void stop_if_astray(uint64_t address, bool is_store) {
    bool is_own = within(ARENA, address) || within(OUT, address) || address >= settings[VARIABLES];
    if (is_own || (!is_store && address < settings[DATA])) return;
    fprintf(stderr, " untested\n");
    _exit(0);
}

static void record(unsigned cpu, uint32_t kind, uint64_t address, void *is_vector) {
    bool is_literal = within(CODE, address), is_on_stack = address >= settings[IMAGE_END];
    if (is_in_code && settings[MAY_STRAY] && current == &traces[ORIGINAL])
        stop_if_astray(address, qemu_plugin_mem_is_store(kind));
    if (!is_in_code || is_literal || is_on_stack || current->length == LONGEST) return;
    current->accesses[current->length++] = (struct access){
        within(ARENA, address) || within(OUT, address) ? address : SOME_GLOBAL,
        1 << qemu_plugin_mem_size_shift(kind), qemu_plugin_mem_is_store(kind), is_vector};
}

static bool same(const struct access *a, const struct access *b) {
    return a->address == b->address && a->bytes == b->bytes && a->is_store == b->is_store && a->is_lane == b->is_lane;
}

static void show(const struct access *access, const struct access *end) {
    if (access == end) return (void)fprintf(stderr, "none");
    fprintf(stderr, "a %s%s of %d at ", access->is_lane ? "lane " : "", access->is_store ? "store" : "load", access->bytes);
    fprintf(stderr, access->address == SOME_GLOBAL ? "a global" : "0x%" PRIx64, access->address);
}

static void compare(void) {
    const struct access *old = traces[ORIGINAL].accesses, *old_end = old + traces[ORIGINAL].length;
    const struct access *new = traces[REWRITTEN].accesses, *new_end = new + traces[REWRITTEN].length;
    if (!settings[SAME_ACCESSES] || traces[ORIGINAL].length == LONGEST) return;
    for (; old != old_end; old++) {
        if (new != new_end && same(old, new)) new++;
        else if (old->is_store || !old->is_lane) break;
    }
    if (old == old_end && new == new_end) return;
    fprintf(stderr, " differs: access %td is ", new - traces[REWRITTEN].accesses + 1), show(new, new_end);
    fprintf(stderr, ", where the original has "), show(old, old_end), fprintf(stderr, "\t");
}

static void mark(unsigned cpu, void *marker) {
    if ((uintptr_t)marker == COMPARE) return compare();
    current = &traces[(uintptr_t)marker];
    current->length = 0;
}

// Whether an instruction that reaches memory is one of MVE or RISC-V V. Lathe's own tables are not asked.
static bool is_vector(const struct instruction *instruction) {
    const uint8_t *bytes = qemu_plugin_insn_data(instruction);
    // Near the end of a page, the size includes what QEMU has read ahead.
    if (qemu_plugin_insn_size(instruction) < 4) return false;
    if (!strcmp(architecture, "arm")) return (bytes[1] & 0xee) == 0xec && (bytes[3] & 0x0e) == 0x0e;
    int width = bytes[1] >> 4 & 7;
    return !strncmp(architecture, "riscv", 5) && (bytes[0] & 0x5f) == 0x07 && (width == 0 || width > 4);
}

static void instrument(uint64_t plugin, struct block *block) {
    for (size_t index = 0; index < qemu_plugin_tb_n_insns(block); index++) {
        struct instruction *it = qemu_plugin_tb_get_insn(block, index);
        uint64_t address = qemu_plugin_insn_vaddr(it);
        void *is_traced = (void *)(uintptr_t)within(CODE, address);
        if (index == 0) qemu_plugin_register_vcpu_insn_exec_cb(it, enter_block, NO_REGISTERS, is_traced);
        for (uintptr_t marker = ORIGINAL; marker <= COMPARE; marker++)
            if (address == settings[marker]) qemu_plugin_register_vcpu_insn_exec_cb(it, mark, NO_REGISTERS, (void *)marker);
        if (is_traced)
            qemu_plugin_register_vcpu_mem_cb(it, record, NO_REGISTERS, LOADS_AND_STORES, (void *)(uintptr_t)is_vector(it));
    }
}

int qemu_plugin_install(uint64_t plugin, const char *const *target, int count, char **arguments) {
    if (count != SETTINGS) return 1;
    for (int at = 0; at < count; at++) settings[at] = strtoull(strchr(arguments[at], '=') + 1, NULL, 10);
    architecture = strdup(*target);
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, instrument);
    return 0;
}
