// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/coverage/error_paths.h"

#include <string.h>

#include "lib/text.h"

/* Those that callers act on, such as EAGAIN, ENOENT, ENOSPC or EOPNOTSUPP, are not among these. */
#define FAILURE \
	"(ERR_PTR\\()?-E(INVAL|NOMEM|IO|FAULT|FSCORRUPTED|UCLEAN|FSBADCRC|BADMSG|BADF|PERM|ACCES|" \
	"ROFS|" \
	"NODEV|NXIO|OVERFLOW|FBIG|NAMETOOLONG|2BIG|PROTO|SHUTDOWN)\\)?|BLK_STS_(IOERR|PROTECTION|" \
	"INVAL)"
#define ERROR_VARIABLE "(?:\\w+_)?(?:err|error|ret|retval|rc)\\d?"
#define CHECK_OF_BUG "(WARN\\w*|XFS_IS_CORRUPT)\\(((?:[^()]|\\((?-1)\\))*)\\)"
#define SLOW_PATH \
	".*(EAGAIN|EBUSY|ENOSPC|EDQUOT|ENOENT|EIOCBQUEUED|ENOTBLK|EOPNOTSUPP|" \
	"NOWAIT|GFP_ATOMIC|NORETRY|retry|again|restart|slow|fallback).*"
#define TIDYING \
	"[^(]*|\\w*(free|put|rel[es]|unlock|up_read|up_write|destroy|abort|stop|err|warn|debug|" \
	"print|trace_|pr_)\\w*\\(.*"
/* Labels that are reached from labels that are reached from ... */
#define MOST_DEPTH 8

static bool handles_error(const struct statement *statement, int depth);

static const struct statement *last_of_body(const struct statement *body)
{
	return body->kind == STATEMENT_OPEN && body->close ? body->close->previous : body;
}

static bool mentions_slow_path(const struct statement *from, const struct statement *to)
{
	for (; from && from != to->next; from = from->next)
		if (matches(SLOW_PATH, from->text))
			return true;
	return false;
}

static bool is_declared_as(const struct statement *function, const char *types,
			   const char *variable)
{
	g_autofree char *pattern = g_strdup_printf("(%s)\\b.*\\b%s\\b.*", types, variable);

	for (const struct statement *at = function; at && at->function == function; at = at->next)
		if (at->kind == STATEMENT_SIMPLE && matches(pattern, at->text))
			return true;
	return false;
}

static bool tests_for_failure(const struct statement *control, const char *condition)
{
	g_autofree char *variable = first_match("\\A(" ERROR_VARIABLE ")\\z", condition);
	g_autofree char *pointer = first_match("\\A!([\\w>.-]+)\\z", condition);
	g_autofree char *assigned = first_match("([\\w>.-]+)=\\w*(?:alloc|kstrdup|kmemdup)\\w*\\(",
						control->previous->text);

	/* Elsewhere it may count bytes, or say that all is done. */
	if (variable)
		return !is_declared_as(control->function, "bool|ssize_t|size_t|long|unsigned|u\\d+",
				       variable);
	if (pointer)
		return streq(pointer, assigned);
	return matches(ERROR_VARIABLE "<0|IS_ERR\\([\\w>.*-]+\\)", condition);
}

/* "if (ret)" may also mean "found", or lead to another way. So it has to pass that on, or only tidy
 * up and leave. */
static bool gives_up(const struct statement *control, const struct statement *last,
		     const char *variable)
{
	g_autofree char *passes_on = g_strdup_printf("return (%1$s|ERR_PTR\\(%1$s\\));", variable);
	g_autofree char *looks_again = g_strdup_printf("(if\\(.*)?\\b%s\\b.*", variable);

	for (const struct statement *at = control->next; at != last; at = at->next)
		if (matches(looks_again, at->text) ||
		    (at->kind == STATEMENT_SIMPLE && !matches(passes_on, last->text) &&
		     !matches(TIDYING, at->text)))
			return false;
	return matches(passes_on, last->text) ||
	       matches("goto.*|break;|return( NULL)?;|(BUG|panic)\\(.*", last->text);
}

static bool is_error_branch(const struct statement *control)
{
	g_autofree char *condition = first_match("\\Aif\\((?|unlikely\\((.*)\\)|(.*))\\)\\z",
						 control->text);
	const struct statement *last = condition && control->next ? last_of_body(control->next) :
								    NULL;

	if (!last)
		return false;
	if (matches(CHECK_OF_BUG, condition))
		return true;
	return tests_for_failure(control, condition) && statement_is_jump(last) &&
	       !mentions_slow_path(control->previous, last) &&
	       (!matches(ERROR_VARIABLE, condition) || gives_up(control, last, condition));
}

static bool lies_in(const struct statement *statement, const struct statement *block)
{
	for (statement = statement->block; statement; statement = statement->block)
		if (statement == block)
			return true;
	return false;
}

/* Whether the first jump from here on is taken for sure, and gives a failure. */
static bool leads_to_failure(const struct statement *statement)
{
	const struct statement *at = statement;

	for (; at && !statement_is_jump(at); at = at->next) {
		bool leaves_block = at->kind == STATEMENT_CLOSE && lies_in(statement, at->block);

		if (leaves_block || at->kind == STATEMENT_LABEL || statement_owner(statement))
			return false;
	}
	if (!at || (at != statement && (statement_owner(at) || at->block != statement->block)))
		return false;
	return matches("return ?(" FAILURE ");|(BUG|panic)\\(.*", at->text) ||
	       (g_str_has_prefix(at->text, "goto") && !matches(SLOW_PATH, at->text) &&
		!statement_owner(at->previous) &&
		matches(ERROR_VARIABLE "=(" FAILURE ");", at->previous->text));
}

/* The label before it, among the function's outermost statements. */
static const struct statement *label_before(const struct statement *statement)
{
	for (const struct statement *at = statement; at != statement->function; at = at->previous)
		if (at->kind == STATEMENT_LABEL && at->block == statement->function->next)
			return at;
	return NULL;
}

static bool is_only_reached_by_errors(const struct statement *label, int depth)
{
	g_autofree char *jump = g_strdup_printf("goto %.*s;", (int)strlen(label->text) - 1,
						label->text);
	const struct statement *before = label->previous;

	if (depth > MOST_DEPTH || matches("case\\b.*|default:", label->text))
		return false;
	/* What stands before it runs into it, unless that ends in a jump. */
	if ((!statement_is_jump(before) || statement_owner(before)) &&
	    !(label_before(before) && is_only_reached_by_errors(label_before(before), depth + 1)))
		return false;
	for (const struct statement *at = label->function; at && at->function == label->function;
	     at = at->next)
		if (streq(at->text, jump) && !handles_error(at, depth + 1))
			return false;
	return true;
}

static bool handles_error(const struct statement *statement, int depth)
{
	const struct statement *label;

	if (depth > MOST_DEPTH || !statement->function || statement->kind == STATEMENT_DIRECTIVE ||
	    statement->kind == STATEMENT_FUNCTION)
		return false;
	for (const struct statement *above = statement_governor(statement); above;
	     above = statement_governor(above))
		if (is_error_branch(above))
			return true;
	if (statement->kind == STATEMENT_SIMPLE && leads_to_failure(statement))
		return true;
	label = label_before(statement);
	return label && is_only_reached_by_errors(label, depth);
}

bool statement_only_handles_error(const struct statement *statement)
{
	return handles_error(statement, 0);
}
