/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"

static inline bool streq(const char *a, const char *b)
{
	return g_strcmp0(a, b) == 0;
}

/* Walks a GPtrArray of pointers to @type. */
#define FOR_EACH(type, item, array) \
	for (type * item, **item##_at = (type **)(array)->pdata; \
	     item##_at && item##_at < (type **)(array)->pdata + (array)->len && \
	     (item = *item##_at, true); \
	     item##_at++)

/* A list of strings that it owns; its pdata is always a NULL-ended vector. */
GPtrArray *strings_new(void);
void strings_add(GPtrArray *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds a string that it takes over. */
void strings_take(GPtrArray *strings, char *item);
void strings_add_all(GPtrArray *strings, const char *const *items);
void strings_add_once(GPtrArray *strings, const char *item);
void strings_clear(GPtrArray *strings);
bool strings_have(GPtrArray *strings, const char *item);
const char *const *strings_vector(const GPtrArray *strings);
char *strings_join(const GPtrArray *strings, const char *separator);
void strings_sort(GPtrArray *strings);

/* Appends @item, after @separator unless it is the first. */
void list_append(GString *list, const char *separator, const char *item);

/* The non-empty pieces of @text between any of @separators. */
GStrv split_on(const char *text, const char *separators);
#define split_words(text) split_on(text, " \t\r\n")
#define split_lines(text) split_on(text, "\r\n")

/* @words with each ${NAME} replaced, for the NAME, VALUE pairs in @values. A word stays one word.
 */
GPtrArray *expand_words(const char *const *words, const char *const *values);
/* Whether all of @text matches @pattern. */
bool matches(const char *pattern, const char *text);

/* The last @count lines, indented, for an error message. */
char *quote_last_lines(const char *text, guint count);
/* The first capture group of @pattern in @text, or NULL. ^ and $ match at every line. */
char *first_match(const char *pattern, const char *text);

/* "did you mean 'x'?" if one of @known is close to @name, else a list of them. */
char *suggest_name(const char *name, const char *const *known);

/* Printable ASCII: accents are dropped, control characters become blanks. */
char *to_ascii(const char *text);

/* Takes out the colours and cursor moves of a terminal that was pasted or logged. */
void strip_terminal_codes(char *text);
/* As text in XML or HTML, which have no way to write a control character. */
char *escape_markup(const char *text);

/* A content hash, built piece by piece; where one piece ends counts too. */
void hash_add(GChecksum *hash, const char *text);
char *hash_finish(GChecksum *hash);
char *hash_of_text(const char *text);
