/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"
#include "lib/list.h"

static inline bool streq(const char *a, const char *b)
{
	return g_strcmp0(a, b) == 0;
}

static inline const char *plural(gint64 count)
{
	return count == 1 ? "" : "s";
}

/* Replaces a string that is owned with a copy of @value, which may be NULL or a part of it. */
void text_set(char **owned, const char *value);

/* Appends @item, after @separator unless it is the first. */
void list_append(GString *list, const char *separator, const char *item);

/* The non-empty pieces of @text between any of @separators. */
GStrv split_on(const char *text, const char *separators);
#define split_words(text) split_on(text, " \t\r\n")
#define split_lines(text) split_on(text, "\r\n")

/* @words with each ${NAME} replaced, for the NAME, VALUE pairs in @values. A word stays one word.
 */
Strings *expand_words(const char *const *words, const char *const *values);
/* Whether one of @words, which may be NULL, has ${@name}. */
bool words_use(const char *const *words, const char *name);
/* @line with each ${NAME} of the environment filled in. One that is not set stays, to be refused.
 */
char *expand_environment(const char *line);

/* Whether all of @text matches @pattern. */
bool matches(const char *pattern, const char *text);

/* The last @count lines, indented, for an error message. */
char *quote_last_lines(const char *text, guint count);
/* In one line, why a program failed: the first that sounds like a cause, and the last few. */
char *complaint_in(const char *output);
/* The first capture group of @pattern in @text, or NULL. ^ and $ match at every line. */
char *first_match(const char *pattern, const char *text);

/* "did you mean 'x'?" if one of @known is close to @name, else a list of them. */
char *suggest_name(const char *name, const char *const *known);

/* Printable ASCII: accents are dropped, control characters become blanks, and the rest "\u4e2d". */
char *to_ascii(const char *text);
/* The same with all of them as "\u00e9", so that two texts stay apart. */
char *to_ascii_exactly(const char *text);
/* Valid UTF-8 that no terminal takes for a command: but for lines and tabs, controls become "\x1b".
 */
char *escape_controls(const char *text);

/* Takes out the colours and cursor moves of a terminal that was pasted or logged. */
void strip_terminal_codes(char *text);
/* As text in XML or HTML, which have no way to write a control character. */
char *escape_markup(const char *text);

/* A content hash, built piece by piece; where one piece ends counts too. */
void hash_add(GChecksum *hash, const char *text);
char *hash_finish(GChecksum *hash);
char *hash_of_text(const char *text);
