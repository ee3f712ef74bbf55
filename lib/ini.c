// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/ini.h"

#include "lib/file.h"

#define MAX_INI_BYTES MIB
#define MAX_INI_ENTRIES 2000

static void entry_free(void *pointer)
{
	struct ini_entry *entry = pointer;

	g_free(entry->section);
	g_free(entry->key);
	g_free(entry->raw);
	g_free(entry->value);
	g_strfreev(entry->words);
	g_free(entry->origin);
	g_free(entry);
}

Ini *ini_new(void)
{
	return g_ptr_array_new_with_free_func(entry_free);
}

const struct ini_entry *ini_find(const Ini *ini, const char *section, const char *key)
{
	FOR_EACH(struct ini_entry, entry, ini)
		if (*entry->section == *section && streq(entry->key, key) &&
		    streq(entry->section, section))
			return entry;
	return NULL;
}

const struct ini_entry *ini_first(const Ini *ini, const char *section)
{
	INI_FOR_EACH(entry, ini, section)
		return entry;
	return NULL;
}

const char *ini_value(const Ini *ini, const char *section, const char *key)
{
	const struct ini_entry *entry = ini_find(ini, section, key);

	return entry ? entry->value : NULL;
}

static void put_entry(Ini *ini, const struct ini_entry *model)
{
	const struct ini_entry *old = ini_find(ini, model->section, model->key);
	struct ini_entry *entry = g_new(struct ini_entry, 1);
	guint index;

	*entry = (struct ini_entry){ g_strdup(model->section), g_strdup(model->key),
				     g_strdup(model->raw),     g_strdup(model->value),
				     g_strdupv(model->words),  g_strdup(model->origin) };
	if (old && g_ptr_array_find(ini, old, &index)) {
		entry_free(ini->pdata[index]);
		ini->pdata[index] = entry;
	} else {
		g_ptr_array_add(ini, entry);
	}
}

void ini_set(Ini *ini, const char *section, const char *key, const char *raw, const char *origin)
{
	g_autoptr(GString) plain = g_string_new(NULL);
	g_autoptr(GString) list = g_string_new(NULL);
	g_auto(GStrv) words = NULL;
	bool quoted = false;

	for (const char *at = raw ?: "1"; *at; at++) {
		if (*at == '"') {
			quoted = !quoted;
			continue;
		}
		g_string_append_c(plain, *at);
		g_string_append_c(list, !quoted && g_ascii_isspace(*at) ? '\n' : *at);
	}
	words = split_lines(list->str);
	put_entry(ini, &(struct ini_entry){ (char *)section, (char *)key, (char *)raw, plain->str,
					    words, (char *)origin });
}

void ini_overlay(Ini *ini, const Ini *from, const char *section)
{
	FOR_EACH(struct ini_entry, entry, from)
		if (!section || ini_in(entry, section))
			put_entry(ini, entry);
}

char *ini_path(const struct ini_entry *entry)
{
	g_autofree char *file = first_match("\\A(?!--set )(.*):\\d+\\z", entry->origin);
	g_autofree char *folder = g_path_get_dirname(file ?: ".");
	g_autofree char *absolute = g_canonicalize_filename(folder, NULL);

	if (g_str_has_prefix(entry->value, "~/"))
		return path_join(g_get_home_dir(), entry->value + 2);
	return g_canonicalize_filename(entry->value, absolute);
}

Strings *ini_assignments(const Ini *ini, const char *section)
{
	Strings *assignments = strings_new();

	INI_FOR_EACH(entry, ini, section)
		strings_add(assignments, "%s=%s", entry->key, entry->value);
	return assignments;
}

char *ini_to_text(const Ini *ini)
{
	g_autoptr(Strings) sections = strings_new();
	GString *text = g_string_new(NULL);

	FOR_EACH(struct ini_entry, entry, ini)
		strings_add_once(sections, entry->section);
	FOR_EACH(char, section, sections) {
		g_string_append_printf(text, "%s[%s]\n", text->len ? "\n" : "", section);
		INI_FOR_EACH(entry, ini, section)
			g_string_append_printf(text, "%s%s%s\n", entry->key,
					       entry->raw ? " = " : "", entry->raw ?: "");
	}
	return g_string_free(text, FALSE);
}

/* False if a quote is left open. */
static bool cut_comment(char *line)
{
	bool quoted = false;

	for (char *at = line; *at; at++) {
		if (*at == '"')
			quoted = !quoted;
		if (!quoted && (*at == ';' || *at == '#') &&
		    (at == line || g_ascii_isspace(at[-1]))) {
			*at = '\0';
			break;
		}
	}
	return !quoted;
}

static bool open_section(Ini *ini, const char *line, const char *origin, char **section,
			 GError **error)
{
	g_autofree char *inside = first_match("^\\[([^][]*)\\]$", line);
	g_auto(GStrv) words = split_words(inside);

	if (!words[0])
		return fail_input(error, "%s: expected a section name in brackets, such as [fio]",
				  origin);
	g_free(*section);
	*section = g_strjoinv(" ", words);
	ini_set(ini, *section, NULL, NULL, origin);
	return true;
}

static bool add_key(Ini *ini, char *line, const char *origin, const char *section, GError **error)
{
	char *equals = strchr(line, '=');
	const struct ini_entry *earlier;

	if (equals)
		*equals = '\0';
	g_strchomp(line);
	if (!*line || strpbrk(line, " \t\""))
		return fail_input(error, "%s: expected KEY = VALUE, found '%.60s'", origin, line);
	if (!section)
		return fail_input(
			error,
			"%s: '%.60s' stands before any [section]; put a section's name above it",
			origin, line);
	earlier = ini_find(ini, section, line);
	if (earlier)
		return fail_input(error,
				  "%s: '%s' is repeated in [%s]; it is first set at %s, so remove "
				  "one of the two",
				  origin, line, section, earlier->origin);
	ini_set(ini, section, line, equals ? g_strchug(equals + 1) : NULL, origin);
	return true;
}

static bool parse_line(Ini *ini, char *line, const char *origin, char **section, GError **error)
{
	if (!cut_comment(line))
		return fail_input(error, "%s: a double quote is not closed; end the value with one",
				  origin);
	if (!*g_strstrip(line))
		return true;
	if (ini->len >= MAX_INI_ENTRIES)
		return fail_input(error, "%s: more than the limit of %d keys", origin,
				  MAX_INI_ENTRIES);
	if (*line == '[')
		return open_section(ini, line, origin, section, error);
	return add_key(ini, line, origin, *section, error);
}

Ini *ini_parse(const char *text, const char *path, GError **error)
{
	/* Text pasted from a web page or a mail brings no-break spaces with it. */
	g_auto(GStrv) pieces = g_strsplit(text, "\xc2\xa0", -1);
	g_autofree char *spaced = g_strjoinv(" ", pieces);
	g_auto(GStrv) lines = g_strsplit(spaced, "\n", -1);
	g_autoptr(Ini) ini = ini_new();
	g_autofree char *section = NULL;

	for (guint i = 0; lines[i]; i++) {
		g_autofree char *origin = g_strdup_printf("%s:%u", path, i + 1);

		if (!parse_line(ini, lines[i], origin, &section, error))
			return NULL;
	}
	return g_steal_pointer(&ini);
}

Ini *ini_load(const char *path, GError **error)
{
	g_autofree char *text = read_text_input(path, MAX_INI_BYTES, error);

	return text ? ini_parse(text, path, error) : NULL;
}

bool ini_check_sections(const Ini *ini, const char *const *known, GError **error)
{
	FOR_EACH(struct ini_entry, entry, ini) {
		g_autofree char *advice = NULL;
		bool found = false;

		for (const char *const *name = known; *name; name++)
			found |= g_pattern_match_simple(*name, entry->section);
		if (found)
			continue;
		advice = suggest_name(entry->section, known);
		return fail_input(error, "%s: unknown section [%s]; %s", entry->origin,
				  entry->section, advice);
	}
	return true;
}

void ini_remove(Ini *ini, const char *section, const char *key)
{
	g_ptr_array_remove(ini, (void *)ini_find(ini, section, key));
}

bool ini_check_no_shell(const struct ini_entry *command, GError **error)
{
	g_autofree char *word = first_match("\\A(?:\"[^\"]*+\"|'[^']*+'|[^\"'])*?(?<!\\S)(\\|\\|?|&"
					    "&?(?!\\S)|\\d?>\\S*|<(?!\\S)|\\$\\(|`)",
					    command->raw);

	return !word || fail_input(error,
				   "%s: no shell reads '%s', so the program would get it as a "
				   "word; write sh -c \"...\" around the command",
				   command->origin, word);
}
