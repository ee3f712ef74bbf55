// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/cpuset.h"
#include "report/layout/cell_names.h"
#include "report/layout/sections.h"

#define MOST_CELLS_IN_FULL 4

/* The different things that were asked for, or seen. */
struct values {
	Strings *texts;
	Strings *others; /* those of them that are no CPUs */
	Cpuset *cpus; /* all the rest together */
};

/* One subject, on one variant in one cell, over the rounds. */
struct sighting {
	const char *variant;
	struct values asked, observed;
	int thread_rounds; /* those in which it was a thread with figures */
	double running_pct, waiting_pct; /* summed over them */
};
DEFINE_LIST(Sightings, struct sighting)

struct subject {
	const char *name;
	Sightings *sightings;
};
DEFINE_LIST(Subjects, struct subject)

struct observed_cell {
	const char *name;
	Subjects *subjects;
};
DEFINE_LIST(ObservedCells, struct observed_cell)

static struct values values_new(void)
{
	return (struct values){ strings_new(), strings_new(), hwloc_bitmap_alloc() };
}

static void values_clear(struct values *values)
{
	g_ptr_array_unref(values->texts);
	g_ptr_array_unref(values->others);
	hwloc_bitmap_free(values->cpus);
}

static void values_add(struct values *values, const char *text, const Cpuset *cpus)
{
	if (!text)
		return;
	strings_add_once(values->texts, text);
	if (cpus)
		hwloc_bitmap_or(values->cpus, values->cpus, cpus);
	else
		strings_add_once(values->others, text);
}

/* Threads that were on different CPUs in different rounds were on all of those. */
static char *values_to_text(const struct values *values)
{
	g_autoptr(Strings) parts = strings_of(strings_vector(values->others));

	if (!hwloc_bitmap_iszero(values->cpus)) {
		strings_take(parts, cpuset_describe(values->cpus));
		strings_sort(parts);
	}
	return parts->len ? strings_join(parts, " or ") : g_strdup("-");
}

static void sighting_free(void *pointer)
{
	struct sighting *sighting = pointer;

	values_clear(&sighting->asked);
	values_clear(&sighting->observed);
	g_free(sighting);
}

static void subject_free(void *pointer)
{
	struct subject *subject = pointer;

	g_ptr_array_unref(subject->sightings);
	g_free(subject);
}

static void observed_cell_free(void *pointer)
{
	struct observed_cell *cell = pointer;

	g_ptr_array_unref(cell->subjects);
	g_free(cell);
}

static struct subject *find_subject(const struct observed_cell *cell, const char *name)
{
	FOR_EACH(struct subject, subject, cell->subjects)
		if (streq(subject->name, name))
			return subject;
	return NULL;
}

static struct sighting *find_sighting(const struct subject *subject, const char *variant)
{
	if (!subject)
		return NULL;
	FOR_EACH(struct sighting, sighting, subject->sightings)
		if (streq(sighting->variant, variant))
			return sighting;
	return NULL;
}

static struct sighting *sighting_for(struct observed_cell *cell, const char *name,
				     const char *variant)
{
	struct subject *subject = find_subject(cell, name);
	struct sighting *sighting = find_sighting(subject, variant);

	if (!subject) {
		subject = g_new(struct subject, 1);
		*subject = (struct subject){ name, g_ptr_array_new_with_free_func(sighting_free) };
		g_ptr_array_add(cell->subjects, subject);
	}
	if (!sighting) {
		sighting = g_new(struct sighting, 1);
		*sighting = (struct sighting){ variant, values_new(), values_new() };
		g_ptr_array_add(subject->sightings, sighting);
	}
	return sighting;
}

static void add_observation(struct observed_cell *cell, const struct measurement *measurement,
			    const struct observation *seen)
{
	struct sighting *sighting = sighting_for(cell, seen->subject, measurement->variant);
	g_autofree char *running_name = g_strdup_printf("thread.%s_cpu_pct", seen->subject);
	g_autofree char *waiting_name = g_strdup_printf("thread.%s_wait_pct", seen->subject);
	const struct sample *running = measurement_find(measurement, running_name);
	const struct sample *waiting = measurement_find(measurement, waiting_name);

	values_add(&sighting->asked, seen->asked, seen->asked_cpus);
	values_add(&sighting->observed, seen->observed, seen->observed_cpus);
	if (!running || !waiting || running->missing || waiting->missing)
		return;
	sighting->thread_rounds++;
	sighting->running_pct += running->value;
	sighting->waiting_pct += waiting->value;
}

static ObservedCells *gather(const struct run *run)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	ObservedCells *cells = g_ptr_array_new_with_free_func(observed_cell_free);

	FOR_EACH(struct measurement, measurement, run->measurements) {
		FOR_EACH(struct observation, seen, measurement->observations) {
			struct observed_cell *cell = g_hash_table_lookup(by_name,
									 measurement->cell);

			/* These are among the set-up's warnings, or in the gate's verdict. */
			if (streq(seen->subject, SUBJECT_KERNEL_WARNING) ||
			    observation_is_of_coverage(seen))
				continue;
			if (!cell) {
				cell = g_new(struct observed_cell, 1);
				*cell = (struct observed_cell){ measurement->cell,
								g_ptr_array_new_with_free_func(
									subject_free) };
				g_ptr_array_add(cells, cell);
				g_hash_table_insert(by_name, measurement->cell, cell);
			}
			add_observation(cell, measurement, seen);
		}
	}
	return cells;
}

static char *describe_sighting(const struct sighting *sighting)
{
	g_autofree char *observed = NULL;

	if (!sighting)
		return g_strdup("-");
	observed = values_to_text(&sighting->observed);
	if (!sighting->thread_rounds || streq(observed, "idle"))
		return g_steal_pointer(&observed);
	return g_strdup_printf("%s, %.0f%%/%.0f%%", observed,
			       sighting->running_pct / sighting->thread_rounds,
			       sighting->waiting_pct / sighting->thread_rounds);
}

static void add_subject(struct block *table, const struct run *run, const char *cell,
			const struct subject *subject)
{
	Strings *row = cell_keys_add_row(table, cell);
	struct values asked = values_new();

	FOR_EACH(struct sighting, sighting, subject->sightings) {
		hwloc_bitmap_or(asked.cpus, asked.cpus, sighting->asked.cpus);
		FOR_EACH(char, text, sighting->asked.others)
			values_add(&asked, text, NULL);
	}
	strings_add(row, "%s", subject->name);
	strings_take(row, values_to_text(&asked));
	FOR_EACH(char, variant, run->variants)
		strings_take(row, describe_sighting(find_sighting(subject, variant)));
	values_clear(&asked);
}

/* The one thing that was seen in every round, just as it was asked for; else NULL. */
static const char *steady_value(const struct sighting *sighting)
{
	const char *const *asked;
	const char *const *observed;

	if (!sighting || sighting->thread_rounds || sighting->observed.texts->len != 1)
		return NULL;
	asked = strings_vector(sighting->asked.texts);
	observed = strings_vector(sighting->observed.texts);
	if (streq(*observed, "not seen") || (*asked && !g_strv_equal(asked, observed)))
		return NULL;
	return *observed;
}

/* That which every variant had steadily in one cell; else NULL. */
static const char *value_in_cell(const struct subject *subject, const struct run *run)
{
	const char *value = NULL;

	FOR_EACH(char, variant, run->variants) {
		const char *here = steady_value(find_sighting(subject, variant));

		if (!here || (value && !streq(value, here)))
			return NULL;
		value = here;
	}
	return value;
}

/* What is steady, and the same on every variant in every cell, needs no table. */
static const char *uniform_value(const ObservedCells *cells, const struct run *run,
				 const char *subject)
{
	const char *value = NULL;

	FOR_EACH(struct observed_cell, cell, cells) {
		const char *here = value_in_cell(find_subject(cell, subject), run);

		if (!here || (value && !streq(value, here)))
			return NULL;
		value = here;
	}
	return value;
}

/* Among many cells, a table of all that is as it should be would bury what is not. */
static void say_unremarkable(Document *document, ObservedCells *cells, const struct run *run)
{
	g_autoptr(json_t) values = json_object();
	g_autoptr(GString) text = g_string_new(NULL);

	FOR_EACH(struct observed_cell, cell, cells) {
		for (guint i = 0; i < cell->subjects->len;) {
			const struct subject *subject = cell->subjects->pdata[i];
			const char *value = value_in_cell(subject, run);

			if (!value) {
				i++;
				continue;
			}
			json_member_object(json_member_object(values, subject->name), value);
			g_ptr_array_remove_index(cell->subjects, i);
		}
	}
	JSON_FOR_EACH_KEY(name, values) {
		const char *separator = " ";

		list_append(text, "; ",
			    streq(name, SUBJECT_QUEUES) ? "default/read/poll queues" : name);
		JSON_FOR_EACH_KEY(value, json_object_get(values, name)) {
			list_append(text, separator, value);
			separator = " or ";
		}
	}
	if (text->len)
		document_say(document, "Observed by cell, alike on all sides: %s", text->str);
}

/* Takes those subjects out of @cells. */
static void say_uniform(Document *document, ObservedCells *cells, const struct run *run)
{
	const struct observed_cell *first = cells->pdata[0];
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(Strings) said = strings_new();

	FOR_EACH(struct subject, subject, first->subjects) {
		const char *value = uniform_value(cells, run, subject->name);
		bool is_queues = streq(subject->name, SUBJECT_QUEUES);

		if (!value)
			continue;
		list_append(text, "; ", is_queues ? "default/read/poll queues" : subject->name);
		list_append(text, " ", value);
		strings_add(said, "%s", subject->name);
	}
	FOR_EACH(char, name, said)
		FOR_EACH(struct observed_cell, cell, cells)
			g_ptr_array_remove(cell->subjects, find_subject(cell, name));
	if (text->len)
		document_say(document, "Observed throughout: %s", text->str);
}

void section_observed(Document *document, const struct comparison *comparison)
{
	const struct run *run = comparison->run;
	g_autoptr(ObservedCells) cells = gather(run);
	bool any = false, threads = false, queues = false;
	struct block *table;

	if (!cells->len)
		return;
	document_gap(document);
	say_uniform(document, cells, run);
	if (cells->len > MOST_CELLS_IN_FULL)
		say_unremarkable(document, cells, run);
	FOR_EACH(struct observed_cell, cell, cells) {
		any |= cell->subjects->len > 0;
		threads |= find_subject(cell, "fio") != NULL;
		queues |= find_subject(cell, SUBJECT_QUEUES) != NULL;
	}
	if (!any)
		return;
	if (threads)
		document_say(document,
			     "Threads show their CPU, and their time running/waiting for it");
	if (queues)
		document_say(document, "Queues are default/read/poll");
	table = document_table(document);
	cell_keys_add_columns(table, comparison, comparison->cells);
	table_add_column(table, "observed", ALIGN_LEFT);
	table_add_column(table, "asked", ALIGN_LEFT);
	FOR_EACH(char, variant, run->variants) {
		g_autofree char *heading = variant_heading(comparison, variant);

		table_add_column(table, heading, ALIGN_LEFT);
	}
	FOR_EACH(struct observed_cell, cell, cells)
		FOR_EACH(struct subject, subject, cell->subjects)
			add_subject(table, run, cell->name, subject);
}

const char *observed_throughout(const struct run *run, const char *subject)
{
	const char *value = NULL;

	FOR_EACH(struct measurement, measurement, run->measurements) {
		FOR_EACH(struct observation, seen, measurement->observations) {
			if (streq(seen->subject, subject) && value && !streq(value, seen->observed))
				return NULL;
			value = streq(seen->subject, subject) ? seen->observed : value;
		}
	}
	return value;
}
