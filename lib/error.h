/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PB_ERROR g_quark_from_static_string("patchbench")

enum pb_error {
	PB_ERROR_INPUT, /* a wrong call or a bad file: the user can mend it */
	PB_ERROR_UNKNOWN_KEY, /* input: a key that its section does not have */
	PB_ERROR_BROKEN, /* the experiment broke: apply, build, boot, fio, storage */
	PB_ERROR_UNBUILDABLE, /* broken, because a patch does not apply or the code does not compile
			       */
	PB_ERROR_TIMEOUT, /* broken, by a deadline */
	PB_ERROR_INTERRUPTED,
};

static inline bool failed(void)
{
	return false;
}

/* These set *error and are false, so that "return fail_input(...)" ends a function. */
#define fail_with(error, code, ...) (g_set_error(error, PB_ERROR, code, __VA_ARGS__), failed())
#define fail_input(error, ...) fail_with(error, PB_ERROR_INPUT, __VA_ARGS__)
#define fail_unknown_key(error, ...) fail_with(error, PB_ERROR_UNKNOWN_KEY, __VA_ARGS__)
#define fail_broken(error, ...) fail_with(error, PB_ERROR_BROKEN, __VA_ARGS__)
/* Says where an error that is already set happened. */
#define fail_within(error, ...) (g_prefix_error(error, __VA_ARGS__), failed())

static inline bool error_is(const GError *error, enum pb_error code)
{
	return g_error_matches(error, PB_ERROR, (int)code);
}
