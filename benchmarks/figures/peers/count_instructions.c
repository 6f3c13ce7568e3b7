/* A QEMU plugin that counts the instructions of an emulated AArch64 program, on all of its threads.
 * Each call to getppid() writes "instructions N" to standard error, N being the count since the call before.
 * QEMU's header is not packaged, so the few declarations of its plugin interface stand here. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { GETPPID = 173 };

int qemu_plugin_version = 4;

size_t qemu_plugin_tb_n_insns(const void *block);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*callback)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, void (*callback)(unsigned, void *), int flags, void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, void (*callback)(uint64_t, unsigned, int64_t));

static uint64_t counts[256]; /* one for each thread, so that no lock is needed */

static void on_run(unsigned thread, void *length) { counts[thread % 256] += (uintptr_t)length; }

static void on_translate(uint64_t plugin, void *block) {
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_run, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void on_system_call(uint64_t plugin, unsigned thread, int64_t number) {
    if (number != GETPPID) return;
    unsigned long long total = 0;
    for (int each = 0; each < 256; each++) {
        total += counts[each];
        counts[each] = 0;
    }
    fprintf(stderr, "instructions %llu\n", total);
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv) {
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translate);
    qemu_plugin_register_vcpu_syscall_cb(plugin, on_system_call);
    return 0;
}
