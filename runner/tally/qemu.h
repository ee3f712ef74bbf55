/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What the plugin uses of QEMU. Distributions do not ship qemu-plugin.h. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))
#define NO_REGISTERS 0
#define LOADS_AND_STORES 3

struct qemu_block;
struct qemu_insn;
struct qemu_address;
struct qemu_cpu;

struct qemu_info {
	const char *target;
	int oldest_api, api;
};

typedef void qemu_run_hook(unsigned int cpu, void *data);
typedef void qemu_access_hook(unsigned int cpu, uint32_t access, uint64_t address, void *data);

EXPORTED int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv);

#pragma GCC visibility push(default)
/* Before API 7 these ignore @data, and a hook gets the plugin's ID before the block. */
void qemu_plugin_reset(uint64_t id, void (*done)(void *data), void *data);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*hook)(void *block, void *data),
					   void *data);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block, qemu_run_hook *hook, int flags,
					  void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_insn *insn, qemu_run_hook *hook, int flags,
					    void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_insn *insn, qemu_access_hook *hook, int flags,
				      int directions, void *data);
size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
size_t qemu_plugin_insn_size(const struct qemu_insn *insn);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_insn *insn);
/* From API 3 on it fills @copy. Before, it ignores that, and returns where the bytes are. */
const void *qemu_plugin_insn_data(const struct qemu_insn *insn, void *copy, size_t size);
bool qemu_plugin_mem_is_store(uint32_t access);
unsigned int qemu_plugin_mem_size_shift(uint32_t access);
struct qemu_address *qemu_plugin_get_hwaddr(uint32_t access, uint64_t address);
bool qemu_plugin_hwaddr_is_io(const struct qemu_address *address);
uint64_t qemu_plugin_hwaddr_phys_addr(const struct qemu_address *address);
/* No part of the plugin API. A QEMU that is built with modules exports them; one CPU needs none. */
extern __thread struct qemu_cpu *current_cpu __attribute__((weak));
struct qemu_cpu *qemu_get_cpu(int index) __attribute__((weak));
void cpu_exit(struct qemu_cpu *cpu) __attribute__((weak));
void qemu_plugin_disable_mem_helpers(struct qemu_cpu *cpu) __attribute__((weak));
#pragma GCC visibility pop
