// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/tally.h"

#include "collectors/tally.h"

/* What these do to a line is their caller's doing. */
#define HELPERS \
	"^_*(raw_(spin|read|write)_\\w+|(native_)?queued_\\w+_slowpath|mutex_\\w*lock\\w*|" \
	"(down|up)(_read|_write)\\w*|atomic_\\w+|refcount_\\w+|lockref_\\w+|percpu_counter_\\w+|" \
	"mem(cpy|set|move)\\w*)$"

struct naming {
	const struct rig *rig;
	const Addresses *addresses;
	GRegex *helpers;
	struct tally *tally;
	GHashTable *known; /* what the tally has, under its names */
};

static struct symbol code_at(const struct naming *naming, guint64 address)
{
	const struct symbol *symbol = addresses_find(naming->addresses, address);

	if (!address_is_of_kernel(address))
		return (struct symbol){ .name = USER_CODE, .binary = "-" };
	return symbol ? *symbol : (struct symbol){ .name = UNKNOWN_CODE, .binary = "-" };
}

static void add_code(struct naming *naming, const struct counted_code *code)
{
	struct symbol symbol = code_at(naming, code->address);
	g_autofree char *key = g_strconcat(symbol.name, " ", symbol.binary, NULL);
	struct tally_function *function = g_hash_table_lookup(naming->known, key);

	if (!function) {
		function = tally_add_function(naming->tally, symbol.name, symbol.binary);
		g_hash_table_insert(naming->known, g_steal_pointer(&key), function);
	}
	tally_counts_add(&function->counts, &code->counts, 1);
}

static guint32 place_of(const struct symbol *symbol, guint64 address)
{
	return symbol->place + (address - symbol->address);
}

static char *source_line_at(const struct naming *naming, guint64 address)
{
	const struct symbol *function = addresses_find(naming->addresses, address);
	const struct diff_line *line = function && naming->rig->watch ?
					       watch_added_line_at(naming->rig->watch,
								   function->binary,
								   place_of(function, address)) :
					       NULL;

	return line ? g_strdup_printf("%s:%d: %s", line->file, line->line,
				      line->text + strspn(line->text, " \t")) :
		      g_strdup("");
}

static guint64 address_to_blame(const struct naming *naming, const struct counted_moves *moves)
{
	const guint64 callers[] = { moves->caller, moves->outer_caller };
	guint64 address = moves->address;

	for (size_t i = 0; i < G_N_ELEMENTS(callers); i++)
		if (callers[i] &&
		    g_regex_match(naming->helpers, code_at(naming, address).name, 0, NULL))
			address = callers[i];
	return address;
}

static void add_moves(struct naming *naming, const struct counted_moves *moves)
{
	const struct symbol *variable = addresses_find(naming->addresses, moves->data);
	const char *variable_name = variable ? variable->name : UNNAMED_MEMORY;
	guint64 address = address_to_blame(naming, moves);
	const char *function = code_at(naming, address).name;
	g_autofree char *source_line = source_line_at(naming, address);
	g_autofree char *key = g_strjoin(" ", function, variable_name, source_line, NULL);
	struct tally_line *line = g_hash_table_lookup(naming->known, key);

	if (!line) {
		line = tally_add_line(naming->tally, function, variable_name);
		if (*source_line)
			line->source_line = g_strdup(source_line);
		g_hash_table_insert(naming->known, g_steal_pointer(&key), line);
	}
	line->moves += moves->moves;
	line->false_moves += moves->false_moves;
}

static struct tally *give_names(const struct rig *rig, const struct tally_output *output,
				const Addresses *addresses)
{
	g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GRegex) helpers = g_regex_new(HELPERS, G_REGEX_RAW, 0, NULL);

	struct naming naming = { rig, addresses, helpers, tally_new(), known };

	for (guint i = 0; i < output->code->len; i++)
		add_code(&naming, &g_array_index(output->code, struct counted_code, i));
	g_hash_table_remove_all(known);
	for (guint i = 0; i < output->moves->len; i++)
		add_moves(&naming, &g_array_index(output->moves, struct counted_moves, i));
	return naming.tally;
}

static bool has_run(const struct tally *tally, const struct function_facts *changed)
{
	FOR_EACH(struct tally_function, function, tally->functions)
		if (streq(function->name, changed->name) &&
		    streq(function->binary, changed->binary))
			return true;
	return false;
}

static void observe_reached(struct measurement *measurement, const struct tally *tally,
			    const struct variant_facts *variant)
{
	FOR_EACH(struct function_facts, changed, variant->functions) {
		g_autofree char *name = function_facts_full_name(changed);

		if (has_run(tally, changed))
			measurement_observe(measurement, SUBJECT_REACHED, NULL, name);
	}
}

static void keep_blocks(struct measurement *measurement, const struct tally_output *output,
			const Addresses *addresses)
{
	g_autoptr(Blocks) blocks = blocks_new();
	g_autofree char *text = NULL;

	for (guint i = 0; i < output->code->len; i++) {
		const struct counted_code *code = &g_array_index(output->code, struct counted_code,
								 i);
		const struct symbol *symbol = addresses_find(addresses, code->address);

		if (symbol && code->runs)
			blocks_add(blocks, symbol->binary,
				   (struct code_block){ place_of(symbol, code->address),
							place_of(symbol, code->last_address),
							(guint64)code->runs });
	}
	text = blocks_to_text(blocks);
	measurement_keep(measurement, TALLY_COLLECTOR, "blocks", text);
}

/* Of /proc/modules, without the counts of users. */
static char *read_module_addresses(struct agent *agent, GError **error)
{
	g_autofree char *table = NULL;
	g_auto(GStrv) words = NULL;
	GString *kept;

	if (!agent_read(agent, "/proc/modules", &table, error))
		return NULL;
	words = split_words(table);
	kept = g_string_new(NULL);
	for (char **word = words; *word; word++)
		if (matches("0x\\w+|[a-z]\\w+", *word))
			list_append(kept, " ", *word);
	return g_string_free(kept, FALSE);
}

static bool update_addresses(struct rig *rig, GError **error)
{
	const struct boot *boot = rig->host.boot;
	g_autofree char *modules = read_module_addresses(boot->agent, error);
	g_autoptr(json_t) sections = NULL;

	if (!modules || (rig->addresses && streq(modules, rig->module_addresses)))
		return modules;
	text_set(&rig->module_addresses, modules);
	g_clear_pointer(&rig->addresses, g_ptr_array_unref);
	sections = agent_read_files(boot->agent, MODULE_SECTIONS, error);
	if (sections)
		rig->addresses = addresses_read(boot->kernel, sections, error);
	return rig->addresses;
}

/* Where there are no counts, the collector says so. */
bool keep_tally(struct rig *rig, struct measurement *measurement, GError **error)
{
	const struct boot *boot = rig->host.boot;
	g_autofree char *text = boot->machine->ops->take_tally(boot);
	g_auto(TallyOutput) output = { 0 };
	g_autoptr(Tally) tally = NULL;

	if (!tally_output_parse(&output, text))
		return true;
	if (!update_addresses(rig, error))
		return false;
	tally = give_names(rig, &output, rig->addresses);
	tally_keep(measurement, tally, &output);
	keep_blocks(measurement, &output, rig->addresses);
	if (rig->facts)
		observe_reached(measurement, tally, rig->facts);
	return true;
}
