// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/session/prepare.h"

#include "model/coverage.h"
#include "runner/coverage/symbols.h"
#include "runner/facts/changes.h"
#include "runner/facts/identify.h"
#include "runner/search/search.h"

/* A file's symbol may bring in lines that stand under others. */
#define MOST_REBUILDS 2

static bool find_lines(struct session *session, GError **error)
{
	g_clear_pointer(&session->watches, g_ptr_array_unref);
	session->watches = g_ptr_array_new_with_free_func(watch_free);
	for (guint i = 0; i < session->plan->variants->len; i++) {
		struct watch *watch = watch_of_variant(session->machine, i, error);

		if (!watch)
			return false;
		g_ptr_array_add(session->watches, watch);
	}
	return true;
}

/* The tree has the variant's own Kconfig files while it is locked. */
static bool add_symbols_of(Strings *settings, const struct session *session, guint index,
			   GError **error)
{
	const struct builder *builder = session->machine->builder;
	const struct variant *variant = session->plan->variants->pdata[index];
	const struct watch *watch = session->watches->pdata[index];
	g_autofree char *config = kernel_config(session->machine->kernels->pdata[index]);
	g_autoptr(Strings) wanted = strings_new();
	g_autoptr(BuildTree) tree = NULL;

	FOR_EACH(struct watched_line, line, watch->lines)
		for (guint i = 0;
		     streq(line->facts->state, LINE_NOT_BUILT) && i < line->symbols->len; i++)
			strings_add_once(wanted, line->symbols->pdata[i]);
	if (!wanted->len)
		return true;
	tree = build_tree_open(builder->source, builder->progress, error);
	if (!tree ||
	    !build_tree_lay_out(tree, builder_source(builder, variant), builder->progress, error) ||
	    !build_tree_switch(tree, variant, error))
		return false;
	FOR_EACH(char, symbol, wanted)
		symbols_add_with_dependencies(settings, symbol, tree->source_dir, config);
	return true;
}

/* A config of the user's is left as it is. */
static bool build_changed_lines(struct session *session, Ini *choice, GError **error)
{
	struct builder *builder = session->machine->builder;
	g_autoptr(Strings) settings = strings_of(ini_words(session->plan->symbols));

	for (int rebuilds = 0; rebuilds < MOST_REBUILDS && builder->kconfig.from_tinyconfig;
	     rebuilds++) {
		guint before = settings->len;
		g_autofree char *list = NULL;

		for (guint i = 1; i < session->plan->variants->len; i++)
			if (!add_symbols_of(settings, session, i, error))
				return false;
		if (settings->len == before)
			break;
		list = strings_join(settings, " ");
		progress_note(builder->progress,
			      "both sides get %s, so that the changed lines are built", list);
		ini_set(choice, "experiment", "symbols", list, "the search");
		builder_add_symbols(builder, strings_vector(settings) + before);
		if (!machine_build(session->machine, error) || !find_lines(session, error))
			return false;
	}
	return true;
}

bool session_build(struct session *session, Ini *choice, GError **error)
{
	return machine_build(session->machine, error) && find_lines(session, error) &&
	       (!session->plan->search || build_changed_lines(session, choice, error));
}

bool session_has_nothing_to_measure(const struct session *session)
{
	for (guint i = 1; i < session->plan->variants->len; i++)
		if (!has_same_effect(session->plan, i, session->watches->pdata[i]))
			return false;
	return session->request->gate && session->run->setup->searched;
}

bool session_prepare(struct session *session, GError **error)
{
	g_autoptr(Strings) programs = bench_programs(session->plan);
	g_autoptr(Ini) choice = ini_new();
	struct setup *setup = session->run->setup;
	struct search_site site;

	if (!machine_prepare(session->machine, strings_vector(programs), error) ||
	    !session_build(session, choice, error))
		return false;
	if (!session->plan->search)
		return true;
	site = (struct search_site){ session->plan, session->machine, session->watches,
				     session->options.progress, setup->lacks };
	if (!search_cells(&site, choice, error) ||
	    !plan_take_choice(session->plan, choice, &session->machine->survey, error))
		return false;
	setup->searched = true;
	setup->request->choice = ini_to_text(choice);
	record_free(session->identity);
	session->identity = identify_plan(session->machine);
	return true;
}
