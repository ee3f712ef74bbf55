// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/intake/series.h"

#define MOST_FILE_NAME_LENGTH 52

struct series *series_new(void)
{
	struct series *series = g_new0(struct series, 1);

	series->patches = g_ptr_array_new_with_free_func(patch_free);
	return series;
}

void series_free(struct series *series)
{
	g_free(series->name);
	g_free(series->title);
	g_free(series->cover);
	g_free(series->base);
	g_free(series->by_content);
	g_free(series->patchwork_patch);
	g_ptr_array_unref(series->patches);
	g_free(series);
}

char *slug_of(const char *text, size_t most)
{
	GString *slug = g_string_new(NULL);

	for (; *text && slug->len < most; text++) {
		if (g_ascii_isalnum(*text) || *text == '_')
			g_string_append_c(slug, *text);
		else if (slug->len && slug->str[slug->len - 1] != '-')
			g_string_append_c(slug, '-');
	}
	if (slug->len && slug->str[slug->len - 1] == '-')
		g_string_truncate(slug, slug->len - 1);
	return g_string_free(slug->len ? slug : g_string_append(slug, "patch"), FALSE);
}

void series_add(struct series *series, const char *origin, const char *subject, const char *message,
		const char *diff)
{
	g_autofree char *slug = slug_of(subject, MOST_FILE_NAME_LENGTH);
	g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
	GString *text = g_string_new(NULL);
	char *path = g_strdup_printf("%s/%04u-%s.patch", origin, series->patches->len + 1, slug);

	g_string_printf(text, "Subject: [PATCH] %s\n\n", subject);
	/* A diff that the message only quotes must not be applied. */
	for (char **line = lines; *line; line++)
		if (**line || line[1])
			g_string_append_printf(
				text, "%s%s\n",
				matches("(diff |--- |\\+\\+\\+ |@@ |Index: ).*", *line) ? "> " : "",
				*line);
	g_string_append_printf(text, "%s%s%s", g_str_has_prefix(diff, "---\n") ? "" : "---\n", diff,
			       g_str_has_suffix(diff, "\n") ? "" : "\n");
	g_ptr_array_add(series->patches, patch_new(path, g_string_free(text, FALSE)));
}

bool has_diff(const char *text)
{
	return strstr(text, "\n@@ -") || strstr(text, "\nrename from ") ||
	       strstr(text, "\ncopy from ") || strstr(text, "\nGIT binary patch") ||
	       strstr(text, "\nnew mode ") || strstr(text, "\nnew file mode ") ||
	       strstr(text, "\ndeleted file mode ");
}

void series_take_base(struct series *series, const char *text)
{
	g_autofree char *prerequisite = NULL;

	if (series->base)
		return;
	series->base = first_match("^base-commit: ([0-9a-f]{7,64})\\s*$", text);
	prerequisite = first_match("^prerequisite-patch-id: ([0-9a-f]{40})", text);
	series->has_prerequisites = series->base && prerequisite;
}
