/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* A file of C as statements, as far as that can be told without its headers. */

#include "lib/list.h"

enum statement_kind {
	STATEMENT_DIRECTIVE,
	STATEMENT_DECLARATION, /* outside a function, with all that its braces hold */
	STATEMENT_FUNCTION, /* up to its opening brace */
	STATEMENT_CONTROL, /* if, for, while or switch, up to its closing bracket */
	STATEMENT_SIMPLE,
	/* These do nothing by themselves. */
	STATEMENT_KEYWORD, /* else or do */
	STATEMENT_LABEL,
	STATEMENT_OPEN,
	STATEMENT_CLOSE,
};

struct statement {
	enum statement_kind kind;
	int first_line, last_line;
	char *text; /* with no comments, empty literals, and blanks only between words */
	struct statement *previous, *next; /* directives are passed over */
	struct statement *block; /* the brace that it stands in; for a closing one, its partner */
	struct statement *function;
	struct statement *close; /* of an opening brace */
};
DEFINE_LIST(Statements, struct statement)

struct c_text {
	Statements *statements;
	Strings *code; /* each line's tokens, from line 1 at index 0; with its literals */
};

struct c_text *c_text_read(const char *text);
void c_text_free(void *c_text);
typedef struct c_text CText;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CText, c_text_free)

/* "" past the end. */
const char *c_text_code(const struct c_text *c_text, int line);
/* Those that a line has a part of, and that do something. A case has the one that it leads to. */
Statements *c_text_statements_on(const struct c_text *c_text, int line);

bool statement_is_jump(const struct statement *statement);
/* The control or keyword whose whole body it is; or NULL. An opening brace stands for its block. */
const struct statement *statement_owner(const struct statement *statement);
/* The innermost of those that it lies under; or NULL. */
const struct statement *statement_governor(const struct statement *statement);
/* The macro, variable or function that a directive or a declaration defines; or NULL. */
char *statement_subject(const struct statement *statement);

/* NULL if it cannot be told. */
char *function_name_of(const struct statement *statement);
