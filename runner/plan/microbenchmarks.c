// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/microbenchmarks.h"

#include "lib/process.h"
#include "lib/text.h"

static struct {
	Microbenchmarks *all;
	GError *fault;
} listed;

static void *ask_program(void *unused)
{
	g_autofree char *text = process_output(ARGV(MICRO_PROGRAM, "--list"), &listed.fault);
	g_auto(GStrv) words = split_words(text);

	listed.all = text ? g_ptr_array_new() : NULL;
	for (char **word = words; word[0] && word[1] && word[2]; word += 3) {
		struct microbenchmark row = { g_strdup(word[0]), g_strdup(word[1]),
					      g_ascii_strtoull(word[2], NULL, 10) };

		g_ptr_array_add(listed.all, g_memdup2(&row, sizeof(row)));
	}
	return NULL;
}

const Microbenchmarks *microbenchmarks(GError **error)
{
	static GOnce once = G_ONCE_INIT;

	g_once(&once, ask_program, NULL);
	if (listed.fault)
		fail_broken(error, "cannot list the microbenchmarks, which \"make\" builds: %s",
			    listed.fault->message);
	return listed.all;
}

const struct microbenchmark *microbenchmark_find(const char *name, GError **error)
{
	const Microbenchmarks *all = microbenchmarks(error);
	g_autoptr(Strings) known = strings_new();
	g_autofree char *advice = NULL;

	if (!all)
		return NULL;
	FOR_EACH(struct microbenchmark, row, all)
		if (streq(row->name, name))
			return row;
	FOR_EACH(struct microbenchmark, row, all)
		strings_add(known, "%s", row->name);
	advice = suggest_name(name, strings_vector(known));
	fail_input(error, "unknown microbenchmark '%s'; %s", name, advice);
	return NULL;
}
