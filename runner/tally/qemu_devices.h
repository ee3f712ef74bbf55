/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the drive uses of QEMU's devices, timers and main loop. None of it is plugin API: a QEMU
 * that is built with modules exports it, and known_drive.S proves it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MAY_BE_ABSENT __attribute__((weak))
#define GUEST_CLOCK 1
#define FOUR_BYTES 2
#define NO_ATTRIBUTES 0

/* Room for a struct that only QEMU looks into. */
struct qemu_opaque {
	_Alignas(16) char bytes[1024];
};

/* These two have only their first members. */
struct qemu_region_ops {
	uint64_t (*read)(void *data, uint64_t offset, unsigned int size);
	void (*write)(void *data, uint64_t offset, uint64_t value, unsigned int size);
	struct qemu_opaque rest;
};

struct qemu_notifier {
	void (*notify)(struct qemu_notifier *self, void *data);
	struct qemu_opaque rest;
};

struct qemu_object;

MAY_BE_ABSENT void qemu_add_machine_init_done_notifier(struct qemu_notifier *notifier);
MAY_BE_ABSENT struct qemu_object *object_resolve_path(const char *path, bool *is_ambiguous);
MAY_BE_ABSENT struct qemu_object *object_resolve_path_component(struct qemu_object *parent,
								const char *name);

MAY_BE_ABSENT void memory_region_init_io(struct qemu_opaque *region, struct qemu_object *owner,
					 const struct qemu_region_ops *ops, void *data,
					 const char *name, uint64_t size);
MAY_BE_ABSENT void memory_region_add_subregion_overlap(struct qemu_object *parent, uint64_t offset,
						       struct qemu_opaque *region, int priority);
MAY_BE_ABSENT int memory_region_dispatch_read(struct qemu_object *region, uint64_t offset,
					      uint64_t *value, int size, uint64_t attributes);
MAY_BE_ABSENT int memory_region_dispatch_write(struct qemu_object *region, uint64_t offset,
					       uint64_t value, int size, uint64_t attributes);

MAY_BE_ABSENT extern struct qemu_opaque address_space_memory;
MAY_BE_ABSENT int address_space_rw(struct qemu_opaque *space, uint64_t address, uint64_t attributes,
				   void *bytes, uint64_t length, bool is_write);

MAY_BE_ABSENT void timer_init_full(struct qemu_opaque *timer, void *group, int clock, int scale,
				   int attributes, void (*expire)(void *data), void *data);
MAY_BE_ABSENT void timer_mod_anticipate_ns(struct qemu_opaque *timer, int64_t when);
MAY_BE_ABSENT int64_t qemu_clock_get_ns(int clock);

MAY_BE_ABSENT struct qemu_opaque *qemu_get_aio_context(void);
MAY_BE_ABSENT int aio_bh_poll(struct qemu_opaque *context);
MAY_BE_ABSENT bool aio_poll(struct qemu_opaque *context, bool blocks);

MAY_BE_ABSENT int msix_enabled(struct qemu_object *device);
MAY_BE_ABSENT void msix_vector_use(struct qemu_object *device, unsigned int vector);
MAY_BE_ABSENT void msix_notify(struct qemu_object *device, unsigned int vector);
