/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/text.h"
#include "model/setup.h"

/* The image's name in the cache, whatever the architecture. */
#define KERNEL_IMAGE "bzImage"
#define KERNEL_CONFIG "config"
#define KERNEL_SYMBOLS "System.map"
#define KERNEL_FACTS "kernel.json"

DEFINE_LIST(Addresses, struct symbol)

/* A built kernel in the cache. Once there, it never changes. */
struct kernel {
	char *image;
	char *modules_dir;
	struct kernel_facts *facts;
	Addresses *image_symbols; /* empty until addresses_read() needs them */
};
DEFINE_LIST(Kernels, struct kernel)

/* NULL if that identity has not been built. */
struct kernel *kernel_open(const char *identity);
char *kernel_dir(const char *identity);
void kernel_free(void *kernel);

bool kernel_same_image(const struct kernel *a, const struct kernel *b);
/* Adds to @names the modules of @b that @a lacks, or has otherwise. */
void kernel_list_changed_modules(const struct kernel *a, const struct kernel *b, Strings *names);
/* Whether the image and every module came out the same. */
bool kernel_same_code(const struct kernel *a, const struct kernel *b);

/* Its .config. */
char *kernel_config(const struct kernel *kernel);
/* Whether its config sets CONFIG_@symbol. */
bool kernel_has_symbol(const struct kernel *kernel, const char *symbol);
bool kernel_has_module(const struct kernel *kernel, const char *name);
/* The files to load for a module, itself last. None if it is built in, or absent. */
Strings *kernel_module_files(const struct kernel *kernel, const char *name);
/* "nvme_tcp" for ".../nvme-tcp.ko". */
char *module_name_of(const char *path);

/* The GNU build ID of vmlinux or of a module, in hexadecimal. */
char *elf_build_id(const char *path, GError **error);
