/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Measuring again what a pack or a stored run holds. */
#include "runner/pack/pack.h"
#include "runner/session/session.h"

/* @flags has what the reviewer chose, which beats the pack. It has no variants. */
struct session *session_plan_pack(const struct pack *pack, const struct request *flags,
				  const struct session_options *options, GError **error);

#define STORED_VARIANT_PREFIX "run:"
/* Writes the variant that run:RUN[:NAME] means into @dir, or if that is NULL into the cache. */
char *write_stored_variant(const char *reference, const char *db_path, const char *dir,
			   GError **error);
/* Replaces each such reference among its variants and its baseline with that folder. */
bool request_find_stored_variants(struct request *request, const char *db_path, GError **error);

/* Writes again, from the stored run, the files of its request that "clean" has removed. */
bool request_restore_files(struct request *request, struct db *db, struct run *run, GError **error);
