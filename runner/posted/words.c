// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/posted/words.h"

#include "lib/process.h"

#include <string.h>

#define MOST_BYTES 16384
#define MOST_BYTES_OF_MESSAGE 65536

static const struct {
	const char *pattern, *replacement;
} tidying[] = {
	{ "[\\x{a0}\\x{202f}]|\\x{c2}(?=[\\s\\x{a0}])|\\r", " " },
	{ "(?<=\\s)[\\x{2013}\\x{2014}]", "--" },
	{ "[\\x{2018}\\x{2019}]", "'" },
	{ "[\\x{201c}\\x{201d}]", "\"" },
	{ "^(?:[ \\t]*+>++(?=[\\s\\w-]|$))*+(?:[ \\t]*+\\+)?", "" },
	{ "\\A\\s*(?:\\[[^\\]\\n]*\\] ?|\\S*[@:~]\\S*? ?)?[$#%](?=[ \\t]|fio\\b|modprobe\\b)", "" },
	{ "\\\\(?=\\s|\\z)", " " },
	{ "\\$\\(nproc\\)|`nproc`", "$ncpus" },
	{ "\\$(?!ncpus\\b|mb_memory\\b|pagesize\\b)(\\w+)", "${\\1}" },
};

static char *tidied(const char *text)
{
	char *tidy = g_utf8_make_valid(text, -1);

	for (size_t i = 0; i < G_N_ELEMENTS(tidying); i++) {
		g_autoptr(GRegex) regex = g_regex_new(tidying[i].pattern, G_REGEX_MULTILINE, 0,
						      NULL);
		char *next = g_regex_replace(regex, tidy, -1, 0, tidying[i].replacement, 0, NULL);

		g_free(tidy);
		tidy = next;
	}
	return tidy;
}

static int count_workloads(char **words)
{
	int count = 0;

	for (char **word = words; word[0] && word[1]; word++)
		count += matches("(.*/)?(fio|t/io_uring)", *word) && **word != '-' &&
			 *word[1] == '-' && (word == words || !matches("--?name", word[-1]));
	return count;
}

static Strings *first_command(char **words)
{
	Strings *command = strings_new();
	bool has_options = false;

	for (char **word = words; *word; word++) {
		bool is_last = has_options && g_str_has_suffix(*word, ";");

		if (has_options && matches("(?s)[\\d&]?[<>].*", *word)) {
			word += word[1] && matches("[\\d&]?[<>]+", *word);
			continue;
		}
		if (has_options && matches("(?s)[|&;)].*", *word))
			break;
		has_options |= **word == '-';
		strings_add(command, "%.*s", (int)strlen(*word) - is_last, *word);
		if (is_last)
			break;
	}
	return command;
}

Strings *posted_words(const char *text, const char *flag, GError **error)
{
	g_autoptr(GError) cause = NULL;
	g_autofree char *tidy = NULL;
	g_auto(GStrv) words = NULL;

	if (strlen(text) > MOST_BYTES) {
		fail_input(error, "%s: it is longer than the limit of %d bytes", flag, MOST_BYTES);
		return NULL;
	}
	tidy = tidied(text);
	if (!g_shell_parse_argv(tidy, NULL, &words, &cause)) {
		fail_input(error, "%s: it is empty, or a quotation mark in it is not closed", flag);
		return NULL;
	}
	if (count_workloads(words) > 1) {
		fail_input(error,
			   "%s: it has several commands; give each its own flag, or join them into "
			   "one with a --name for each job",
			   flag);
		return NULL;
	}
	return first_command(words);
}

int posted_find_program(const Strings *words, const char *pattern)
{
	g_autofree char *in_any_folder = g_strdup_printf("([^-].*/|/)?(%s)", pattern);

	for (guint i = 0; i < words->len; i++)
		if (matches(in_any_folder, words->pdata[i]))
			return (int)i;
	return -1;
}

/* A mailer wraps a long line without a backslash. */
static char *command_in(const char *message)
{
	g_autofree char *line =
		first_match("((?:\\b(?:taskset|numactl) [^\\n]{0,60}?)?\\b(?:fio|t/io_uring)[ "
			    "\\t\\\\\\n]+--?[a-zA-Z]"
			    "(?:[^\\n]|(?<=\\\\)\\n|\\n(?=[ \\t>]*--?[a-zA-Z]))*+)",
			    message);
	g_autoptr(Strings) words = line ? posted_words(line, "", NULL) : NULL;
	g_autofree char *command = words ? argv_to_text(strings_vector(words)) : NULL;

	return words && words->len > 2 ? g_steal_pointer(&command) : NULL;
}

static char *job_file_in(const char *message)
{
	g_autofree char *file = first_match("(^[ \\t]*\\[[\\w.-]+\\][ \\t]*\\n(?:[ "
					    "\\t]*(?:\\[[\\w.-]+\\]|[a-z_]+(?:=\\S+)?|[;#].*)?"
					    "[ \\t]*(?:\\n|\\z))++)",
					    message);
	g_auto(GStrv) lines = split_lines(file);
	g_autoptr(Strings) words = strings_of(ARGV("fio"));

	if (!matches("(?s).*\\b(rw|readwrite|ioengine)=.*", file))
		return NULL;
	for (char **line = lines; *line; line++) {
		g_autofree char *name = first_match("\\[(.*)\\]\\z", g_strstrip(*line));

		if (**line && !strchr(";#", **line))
			strings_add(words, "--%s%s", name ? "name=" : "", name ?: *line);
	}
	return argv_to_text(strings_vector(words));
}

char *posted_workload_in(const char *message)
{
	g_autofree char *head = g_strndup(message, strnlen(message, MOST_BYTES_OF_MESSAGE));

	return command_in(head) ?: job_file_in(head);
}
