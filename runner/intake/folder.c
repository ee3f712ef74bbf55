// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/intake/folder.h"

#include "lib/file.h"
#include "lib/text.h"
#include "runner/intake/intake.h"
#include "runner/intake/postings.h"

bool is_patch_name(const char *name)
{
	return matches(".*\\.(patch|diff|mbox|mbx|eml)(\\.gz)?", name);
}

static Strings *read_series_file(const char *path, GError **error)
{
	g_autofree char *text = read_text_input(path, MIB, error);
	g_auto(GStrv) lines = split_lines(text);
	Strings *names;

	if (!text)
		return NULL;
	names = strings_new();
	for (char **line = lines; *line; line++) {
		char *name = first_match("\\A\\s*([^#\\s]\\S*)", *line);

		if (name)
			strings_take(names, name);
	}
	return names;
}

/* What its subject says, or failing that its name. The name without its revision is the id. */
static struct mail *tags_of(const char *path)
{
	g_autofree char *text = read_text_input(path, MAX_PATCH_BYTES, NULL);
	g_autofree char *subject = first_match("^Subject: (.*(?:\\n[ \\t].*)*)", text);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *revision = first_match("(?i)\\Av(\\d{1,4})[-_]", name);
	struct mail *tags = g_new0(struct mail, 1);

	mail_read_subject(tags, subject ?: name);
	if (revision)
		tags->revision = (int)g_ascii_strtoll(revision, NULL, 10);
	tags->revision = MAX(tags->revision, 1);
	tags->id = first_match("(?i)\\A(?:v\\d+[-_])?(\\d{4}(?=-)|.*)", name);
	return tags;
}

/* Patches of several authors may each have their own revision, and then all belong. */
static bool are_rivals(const struct mail *a, const struct mail *b)
{
	return a->revision != b->revision &&
	       (streq(a->title, b->title) || streq(a->id, b->id) ||
		(a->total > 1 && a->total == b->total && a->number == b->number));
}

static bool keep_highest_revision(Strings *names, const char *folder, struct progress *progress,
				  GError **error)
{
	g_autoptr(Mails) all = g_ptr_array_new_with_free_func(mail_free);
	int highest = 0, parts = 0, total = 0;

	FOR_EACH(char, name, names) {
		g_autofree char *path = path_join(folder, name);
		struct mail *tags = tags_of(path);

		FOR_EACH(struct mail, earlier, all)
			if (are_rivals(earlier, tags))
				highest = MAX(highest, MAX(earlier->revision, tags->revision));
		g_ptr_array_add(all, tags);
	}
	for (guint i = all->len; highest && i--;) {
		const struct mail *tags = all->pdata[i];

		if (tags->revision > highest)
			return fail_input(error,
					  "%s holds several revisions, and %s is of none of them; "
					  "list what you mean in a file \"series\" there",
					  folder, strings_vector(names)[i]);
		if (tags->revision < highest)
			strings_remove(names, i);
		else
			total = MAX(total, tags->total);
		parts += tags->revision == highest && !mail_is_cover(tags);
	}
	if (parts < total)
		return fail_input(error,
				  "%s holds several revisions, and only %d of the %d patches of "
				  "v%d; list what you mean in a file \"series\" there",
				  folder, parts, total, highest);
	if (highest && progress)
		progress_note(progress, "%s: took v%d, and left out %u file%s of earlier revisions",
			      folder, highest, all->len - names->len,
			      plural(all->len - names->len));
	return true;
}

Strings *folder_list_patches(const char *folder, struct progress *progress, GError **error)
{
	g_autofree char *path = path_join(folder, "series");
	g_autoptr(Strings) names = NULL;

	if (file_exists(path))
		return read_series_file(path, error);
	names = list_dir(folder);
	for (guint i = names->len; i--;)
		if (!is_patch_name(names->pdata[i]))
			strings_remove(names, i);
	return keep_highest_revision(names, folder, progress, error) ? g_steal_pointer(&names) :
								       NULL;
}

struct series *folder_load_file(const char *path, GError **error)
{
	g_autofree char *text = read_text_input(path, MAX_PATCH_BYTES, NULL);
	struct mail *tags = tags_of(path);
	bool is_cover = text && (g_str_has_suffix(path, "cover-letter.patch") ||
				 (mail_is_cover(tags) && !strstr(text, "\nFrom ")));
	struct series *series = is_cover ? series_new() : intake_load_part(path, error);

	mail_free(tags);
	if (is_cover) {
		series_take_base(series, text);
		series->cover = g_steal_pointer(&text);
	}
	return series;
}
