// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/facts/public_text.h"

#include "lib/file.h"
#include "lib/process.h"
#include "lib/text.h"
#include "model/paths.h"
#include "runner/posted/words.h"

/* One that does not mean the same on any Linux. */
#define PRIVATE_PATHS \
	"(?<![\\w}./:])(?:~|\\.\\.?)?/(?!(?:dev(?!/disk/|/mapper/)|sys|proc|etc|usr|s?bin|lib)/" \
	")[^\\s\"']+|\\w+://[^\\s\"']+"
#define DISK_OF_A_DRIVER "/dev/(nullb|nvme|ng|sd|vd|ram|pmem|zram|ublkb|md|dm-|loop)[a-z]?[\\dnp]*"
#define LABEL_OR_LOG "-{0,2}(desc\\w*|output|write_\\w+log)=.*"

char *public_text(const char *text)
{
	g_autoptr(GRegex) paths = g_regex_new(PRIVATE_PATHS, G_REGEX_RAW, 0, NULL);

	return g_regex_replace_literal(paths, text, -1, 0, PRIVATE_PATH, 0, NULL);
}

/* The name of a file only says what kind of device was meant. */
static char *public_files(const char *names)
{
	g_auto(GStrv) each = g_strsplit(names, ":", -1);

	for (char **name = each; *name; name++)
		if (!matches(DISK_OF_A_DRIVER, *name))
			text_set(name, g_str_has_prefix(*name, "/dev/") ? "/dev/disk" : "/mnt");
	return g_strjoinv(":", each);
}

char *public_job_option(const char *option)
{
	g_autofree char *key = first_match("\\A(-{0,2}(?:filename|dir\\w*y)=)", option);
	g_autofree char *files = key ? public_files(option + strlen(key)) : NULL;

	if (matches(LABEL_OR_LOG, option))
		return NULL;
	if (key)
		return g_strconcat(key, files, NULL);
	return strchr("/~.", *option) && *option ? public_files(option) : public_text(option);
}

char *public_pasted_line(const char *line)
{
	g_autoptr(Strings) words = posted_words(line, "", NULL);
	g_autoptr(Strings) kept = strings_new();
	int first =
		words ? posted_find_program(
				words,
				"taskset|numactl|modprobe|insmod|fio(-[\\d.]+)?|(t[-_])?io_uring") :
			-1;

	for (guint i = MAX(first, 0); words && i < words->len; i++) {
		g_autofree char *word = expand_environment(words->pdata[i]);
		g_autofree char *program =
			first_match("\\A(?!-).*?((?:t/"
				    ")?io_uring|\\bfio|taskset|numactl|modprobe|[\\w-]+\\.ko)\\z",
				    word);
		char *public = program && !strchr(word, '=') ? g_strdup(program) :
							       public_job_option(word);

		if (public)
			strings_take(kept, public);
	}
	return argv_to_text(strings_vector(kept));
}

char *shipped_name(const char *folder, const char *reference, const char *suffix)
{
	g_autofree char *list_path = path_join(shipped_dir(), "configs/shipped");
	g_autofree char *list = read_file_or_null(list_path);
	g_auto(GStrv) entries = split_lines(list);
	g_autofree char *named = reference && !strchr(reference, '/') ?
					 find_named("", folder, reference, suffix, NULL) :
					 NULL;
	g_autofree char *path = reference ? realpath(named ?: reference, NULL) : NULL;

	for (char **entry = entries; path && *entry; entry++) {
		g_autofree char *shipped = path_join(shipped_dir(), *entry);
		g_autofree char *real = realpath(shipped, NULL);
		const char *name = *entry + strlen(folder) + 1;

		if (streq(real, path) && g_str_has_prefix(*entry, folder))
			return g_strndup(name, strlen(name) - strlen(suffix));
	}
	return NULL;
}
