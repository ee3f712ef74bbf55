// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/text.h"

#define MOST_PATTERNS_KEPT 512

#define HASH_DIGITS 20
#define MAX_NAMES_LISTED 16
#define LAST_LINES_OF_COMPLAINT 3
#define MOST_OF_LINE 300

void text_set(char **owned, const char *value)
{
	g_autofree char *old = *owned;

	*owned = g_strdup(value);
}

void list_append(GString *list, const char *separator, const char *item)
{
	g_string_append_printf(list, "%s%s", list->len ? separator : "", item);
}

GStrv split_on(const char *text, const char *separators)
{
	GStrv pieces = g_strsplit_set(text ?: "", separators, -1);
	guint kept = 0;

	for (guint i = 0; pieces[i]; i++) {
		if (*pieces[i])
			pieces[kept++] = pieces[i];
		else
			g_free(pieces[i]);
	}
	pieces[kept] = NULL;
	return pieces;
}

char *quote_last_lines(const char *text, guint count)
{
	g_auto(GStrv) lines = split_lines(text);
	guint total = g_strv_length(lines);
	GString *quoted = g_string_new(NULL);

	for (guint i = total > count ? total - count : 0; i < total; i++) {
		g_autofree char *line = to_ascii(lines[i]);

		g_string_append_printf(quoted, "%s    %s", quoted->len ? "\n" : "", line);
	}
	return g_string_free(quoted, FALSE);
}

/* Compiling costs far more than matching. Each thread keeps its own, so there is nothing to lock.
 */
static GRegex *compiled(const char *pattern, bool whole)
{
	static GPrivate caches = G_PRIVATE_INIT((GDestroyNotify)g_hash_table_unref);
	GHashTable *cache = g_private_get(&caches);
	g_autofree char *full = whole ? g_strconcat("(?s-m)\\A(?:", pattern, ")\\z", NULL) :
					g_strdup(pattern);
	GRegex *regex;

	if (!cache) {
		cache = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					      (GDestroyNotify)g_regex_unref);
		g_private_set(&caches, cache);
	}
	regex = g_hash_table_lookup(cache, full);
	if (regex)
		return regex;
	if (g_hash_table_size(cache) == MOST_PATTERNS_KEPT)
		g_hash_table_remove_all(cache);
	regex = g_regex_new(full, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	if (regex)
		g_hash_table_insert(cache, g_steal_pointer(&full), regex);
	return regex;
}

char *first_match(const char *pattern, const char *text)
{
	GRegex *regex = text ? compiled(pattern, false) : NULL;
	g_autoptr(GMatchInfo) match = NULL;

	return regex && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

bool words_use(const char *const *words, const char *name)
{
	g_autofree char *variable = g_strdup_printf("${%s}", name);

	for (; words && *words; words++)
		if (strstr(*words, variable))
			return true;
	return false;
}

bool matches(const char *pattern, const char *text)
{
	GRegex *regex = text ? compiled(pattern, true) : NULL;

	return regex && g_regex_match(regex, text, 0, NULL);
}

void strip_terminal_codes(char *text)
{
	char *to = text = strchr(text, '\033');

	for (const char *from = text; from && *from; from++) {
		if (*from == '\033' && from[1] == '[') {
			from += 2 + strspn(from + 2, "0123456789;?");
			from -= !*from;
		} else {
			*to++ = *from;
		}
	}
	if (to)
		*to = '\0';
}

static size_t edit_distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	g_autofree size_t *row = g_new0(size_t, length + 1);

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t replace = diagonal +
					 (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));

			diagonal = row[j];
			row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

char *suggest_name(const char *name, const char *const *known)
{
	size_t least = MAX(strlen(name) / 3, 2) + 1;
	g_autoptr(GString) all = g_string_new(NULL);
	const char *nearest = NULL;

	for (guint i = 0; known[i]; i++) {
		size_t distance = edit_distance(name, known[i]);

		if (distance < least) {
			least = distance;
			nearest = known[i];
		}
		if (i <= MAX_NAMES_LISTED)
			list_append(all, ", ", i < MAX_NAMES_LISTED ? known[i] : "...");
	}
	if (nearest)
		return g_strdup_printf("did you mean '%s'?", nearest);
	return all->len ? g_strdup_printf("known: %s", all->str) : g_strdup("there are none");
}

static char *in_ascii(const char *text, bool drops_accents)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *ascii = g_string_new(NULL);

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);
		char alone[8] = "";
		g_autofree char *plain = NULL;

		if (character < 0x80 && (drops_accents || g_ascii_isprint(*at))) {
			g_string_append_c(ascii, g_ascii_isprint(*at) ? *at : ' ');
			continue;
		}
		g_unichar_to_utf8(character, alone);
		if (drops_accents)
			plain = g_unichar_ismark(character) ? g_strdup("") :
							      g_str_to_ascii(alone, "C");
		if (plain && !strchr(plain, '?'))
			g_string_append(ascii, plain);
		else
			g_string_append_printf(ascii, character > 0xffff ? "\\U%08x" : "\\u%04x",
					       character);
	}
	return g_string_free(ascii, FALSE);
}

char *to_ascii(const char *text)
{
	return in_ascii(text, true);
}

char *to_ascii_exactly(const char *text)
{
	return in_ascii(text, false);
}

void hash_add(GChecksum *hash, const char *text)
{
	g_checksum_update(hash, (const guchar *)(text ?: ""), (gssize)strlen(text ?: "") + 1);
}

char *hash_finish(GChecksum *hash)
{
	return g_strndup(g_checksum_get_string(hash), HASH_DIGITS);
}

char *hash_of_text(const char *text)
{
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);

	hash_add(hash, text);
	return hash_finish(hash);
}

Strings *expand_words(const char *const *words, const char *const *values)
{
	Strings *expanded = strings_new();

	for (; *words; words++) {
		g_autoptr(GString) word = g_string_new(NULL);

		for (const char *at = *words; *at;) {
			g_autofree char *name = *at != '$' ? NULL :
							     first_match("\\A\\$\\{(\\w+)\\}", at);
			const char *const *pair = values;

			while (*pair && !streq(*pair, name))
				pair += 2;
			g_string_append_len(word, *pair ? pair[1] : at, *pair ? -1 : 1);
			at += *pair ? strlen(*pair) + strlen("${}") : 1;
		}
		strings_add(expanded, "%s", word->str);
	}
	return expanded;
}

static bool is_control(gunichar character)
{
	return g_unichar_iscntrl(character) && character != '\n' && character != '\t';
}

char *escape_controls(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *escaped = g_string_sized_new(strlen(valid));

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);

		if (is_control(character))
			g_string_append_printf(escaped, "\\x%02x", character);
		else
			g_string_append_unichar(escaped, character);
	}
	return g_string_free(escaped, FALSE);
}

char *escape_markup(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autoptr(GString) allowed = g_string_sized_new(strlen(valid));

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);

		if (g_unichar_iscntrl(character))
			character = ' ';
		/* XML has no such characters, not even by number. */
		if (character == 0xfffe || character == 0xffff)
			character = 0xfffd;
		g_string_append_unichar(allowed, character);
	}
	return g_markup_escape_text(allowed->str, -1);
}

char *complaint_in(const char *output)
{
	g_auto(GStrv) lines = split_lines(output);
	guint count = g_strv_length(lines), cause = count;
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; i < count && cause == count; i++)
		if (matches("(?i).*(error|fail|no space|no such|denied|cannot|invalid|not "
			    "supported).*",
			    lines[i]))
			cause = i;
	for (guint i = 0; i < count; i++) {
		g_autofree char *line = i == cause || i + LAST_LINES_OF_COMPLAINT >= count ?
						g_strndup(lines[i], MOST_OF_LINE) :
						NULL;

		if (line && *g_strstrip(line))
			list_append(text, "; ", line);
	}
	return to_ascii(text->len ? text->str : "it gave no reason");
}

char *expand_environment(const char *line)
{
	GString *text = g_string_new(NULL);

	while (*line) {
		g_autofree char *name = *line == '$' ? first_match("\\A\\$\\{(\\w+)\\}", line) :
						       NULL;

		if (name && g_getenv(name)) {
			g_string_append(text, g_getenv(name));
			line += strlen(name) + strlen("${}");
		} else {
			g_string_append_c(text, *line++);
		}
	}
	return g_string_free(text, FALSE);
}
