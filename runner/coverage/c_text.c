// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/coverage/c_text.h"

#include <string.h>

#include "lib/text.h"

#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

struct reading {
	struct c_text *result;
	const char *at;
	int line;
	GString *code; /* of this line */
	GString *text, *directive; /* of those that are open */
	int first_line, last_line, directive_line;
	int brackets; /* open in the statement, with the braces of initialisers */
	struct statement *last, *block, *function;
};

static bool is_word_character(char character)
{
	return g_ascii_isalnum(character) || character == '_';
}

static void append_token(GString *text, const char *token, size_t length)
{
	if (text->len && is_word_character(text->str[text->len - 1]) && is_word_character(*token))
		g_string_append_c(text, ' ');
	g_string_append_len(text, token, (gssize)length);
}

static struct statement *add_statement(struct reading *reading, enum statement_kind kind,
				       GString *text, int first_line)
{
	struct statement *statement = g_new(struct statement, 1);

	*statement = (struct statement){ kind,
					 first_line,
					 reading->line,
					 g_strdup(text->str),
					 .block = reading->block,
					 .function = reading->function };
	g_string_truncate(text, 0);
	g_ptr_array_add(reading->result->statements, statement);
	return statement;
}

static struct statement *end_statement(struct reading *reading, enum statement_kind kind)
{
	struct statement *statement = add_statement(reading, kind, reading->text,
						    reading->first_line);

	statement->last_line = MAX(reading->last_line, reading->first_line);
	statement->previous = reading->last;
	if (reading->last)
		reading->last->next = statement;
	reading->last = statement;
	reading->brackets = 0;
	return statement;
}

static void end_line(struct reading *reading, bool is_continued)
{
	if (reading->directive->len && !is_continued)
		add_statement(reading, STATEMENT_DIRECTIVE, reading->directive,
			      reading->directive_line);
	strings_add(reading->result->code, "%s", reading->code->str);
	g_string_truncate(reading->code, 0);
	reading->line++;
}

/* Whether a brace opens statements, and not an initialiser or a type's members. */
static bool opens_block(const struct reading *reading)
{
	const char *text = reading->text->str;

	if (reading->brackets ||
	    matches(".*=|return\\b.*|.*=\\(.*\\)|(.*\\W)?(struct|union|enum)( \\w+)*", text))
		return false;
	return reading->block || strchr(text, '(');
}

static void open_block(struct reading *reading)
{
	/* Within a function, what stands before it is a loop that is a macro. */
	if (reading->text->len)
		end_statement(reading, reading->block ? STATEMENT_CONTROL : STATEMENT_FUNCTION);
	if (!reading->block && reading->last) {
		reading->function = reading->last;
		reading->last->function = reading->last;
	}
	reading->first_line = reading->line;
	g_string_assign(reading->text, "{");
	reading->block = end_statement(reading, STATEMENT_OPEN);
}

/* One in the first column ends the function, whatever the branches of an #if have left open. */
static void close_block(struct reading *reading, bool ends_function)
{
	if (reading->text->len)
		end_statement(reading, STATEMENT_SIMPLE);
	reading->first_line = reading->line;
	g_string_assign(reading->text, "}");
	end_statement(reading, STATEMENT_CLOSE);
	do {
		reading->block->close = reading->last;
		reading->block = reading->block->block;
	} while (reading->block && ends_function);
	if (!reading->block)
		reading->function = NULL;
}

static void end_if_whole(struct reading *reading, char last)
{
	const char *text = reading->text->str;

	if (reading->brackets)
		return;
	if (last == ';')
		end_statement(reading, reading->block ? STATEMENT_SIMPLE : STATEMENT_DECLARATION);
	else if (!reading->block)
		return;
	else if (last == ')' && matches("(if|for|while|switch|\\w*for_each\\w*)\\(.*", text))
		end_statement(reading, STATEMENT_CONTROL);
	else if (last == ':' && matches("(\\w+|case\\b.*):", text))
		end_statement(reading, STATEMENT_LABEL);
	else if (streq(text, "else") || streq(text, "do"))
		end_statement(reading, STATEMENT_KEYWORD);
}

static void take_token(struct reading *reading, const char *token, size_t length, bool starts_line)
{
	bool is_literal = *token == '"' || *token == '\'';

	if (*token == '#' && !reading->code->len && !reading->directive->len) {
		reading->directive_line = reading->line;
		g_string_append_c(reading->directive, '#');
		g_string_append_c(reading->code, '#');
		return;
	}
	append_token(reading->code, token, length);
	if (is_literal) {
		token = "\"\"";
		length = 2;
	}
	if (reading->directive->len) {
		append_token(reading->directive, token, length);
	} else if (*token == '{' && opens_block(reading)) {
		open_block(reading);
	} else if (*token == '}' && reading->block && (!reading->brackets || starts_line)) {
		close_block(reading, starts_line);
	} else {
		if (!reading->text->len)
			reading->first_line = reading->line;
		reading->last_line = reading->line;
		append_token(reading->text, token, length);
		reading->brackets += strchr("([{", *token) ? 1 : 0;
		reading->brackets -= strchr(")]}", *token) && reading->brackets ? 1 : 0;
		end_if_whole(reading, *token);
	}
}

static size_t token_length(const char *at)
{
	size_t length = 1;

	if (is_word_character(*at))
		return strspn(at, WORD_CHARACTERS);
	if (*at != '"' && *at != '\'')
		return 1;
	while (at[length] && at[length] != *at && at[length] != '\n')
		length += at[length] == '\\' && at[length + 1] && at[length + 1] != '\n' ? 2 : 1;
	return length + (at[length] == *at);
}

static void skip_comment(struct reading *reading)
{
	for (reading->at += 2; *reading->at && !g_str_has_prefix(reading->at, "*/"); reading->at++)
		if (*reading->at == '\n')
			end_line(reading, true);
	reading->at += *reading->at ? 2 : 0;
}

static void statement_free(void *pointer)
{
	g_free(((struct statement *)pointer)->text);
	g_free(pointer);
}

struct c_text *c_text_read(const char *text)
{
	g_autoptr(GString) code = g_string_new(NULL);
	g_autoptr(GString) statement = g_string_new(NULL);
	g_autoptr(GString) directive = g_string_new(NULL);
	struct reading reading = { g_new(struct c_text, 1), text, 1, code, statement, directive };

	*reading.result = (struct c_text){ g_ptr_array_new_with_free_func(statement_free),
					   strings_new() };
	while (*reading.at) {
		const char *at = reading.at;

		if (at[0] == '/' && at[1] == '*') {
			skip_comment(&reading);
		} else if (at[0] == '/' && at[1] == '/') {
			reading.at += strcspn(at, "\n");
		} else if (g_ascii_isspace(*at) || (at[0] == '\\' && at[1] == '\n')) {
			reading.at++;
			if (*at == '\n')
				end_line(&reading, at > text && at[-1] == '\\');
		} else {
			reading.at += token_length(at);
			take_token(&reading, at, reading.at - at, at == text || at[-1] == '\n');
		}
	}
	if (statement->len)
		end_statement(&reading, STATEMENT_DECLARATION);
	end_line(&reading, false);
	return reading.result;
}

void c_text_free(void *pointer)
{
	struct c_text *c_text = pointer;

	g_ptr_array_unref(c_text->statements);
	g_ptr_array_unref(c_text->code);
	g_free(c_text);
}

const char *c_text_code(const struct c_text *c_text, int line)
{
	return line >= 1 && line <= (int)c_text->code->len ? c_text->code->pdata[line - 1] : "";
}

static bool does_something(const struct statement *statement)
{
	return statement->kind <= STATEMENT_SIMPLE && !streq(statement->text, ";");
}

static struct statement *what_case_leads_to(struct statement *label)
{
	struct statement *at = label;

	if (label->kind != STATEMENT_LABEL || !g_str_has_prefix(label->text, "case"))
		return NULL;
	while (at && !does_something(at) && at->kind != STATEMENT_CLOSE)
		at = at->next;
	return at && does_something(at) ? at : NULL;
}

Statements *c_text_statements_on(const struct c_text *c_text, int line)
{
	Statements *found = g_ptr_array_new();
	struct statement *of_case = NULL;

	FOR_EACH(struct statement, statement, c_text->statements) {
		if (statement->first_line > line || statement->last_line < line)
			continue;
		of_case = of_case ?: what_case_leads_to(statement);
		if (!does_something(statement))
			continue;
		g_ptr_array_add(found, statement);
		/* It may stand in the middle of another, which then ends later. */
		if (statement->kind == STATEMENT_DIRECTIVE)
			break;
	}
	if (!found->len && of_case)
		g_ptr_array_add(found, of_case);
	return found;
}

bool statement_is_jump(const struct statement *statement)
{
	return statement->kind == STATEMENT_SIMPLE &&
	       matches("(return|goto|break|continue)\\b.*|(BUG|panic)\\(.*", statement->text);
}

const struct statement *statement_owner(const struct statement *statement)
{
	const struct statement *before = statement->previous;

	return before && (before->kind == STATEMENT_CONTROL || before->kind == STATEMENT_KEYWORD) ?
		       before :
		       NULL;
}

const struct statement *statement_governor(const struct statement *statement)
{
	for (; statement; statement = statement->block)
		if (statement_owner(statement))
			return statement_owner(statement);
	return NULL;
}

char *statement_subject(const struct statement *statement)
{
	if (statement->kind == STATEMENT_DIRECTIVE)
		return first_match("\\A#define (\\w+)", statement->text);
	/* Attributes and sizes may stand between the name and its value. */
	return first_match("\\A[^={]*?\\b(?!__(?:read_mostly|ro_after_init|init\\w*|maybe_unused|"
			   "_*cacheline\\w*)\\b)(\\w+)(?:\\[[^=]*\\])?(?: ?__\\w+)*(?:=|;\\z)",
			   statement->text);
}

char *function_name_of(const struct statement *statement)
{
	return first_match("\\A.*?\\b(?!__\\w+__\\(|__(?:printf|acquires|releases)\\b)(\\w+)\\(",
			   statement->function->text);
}
