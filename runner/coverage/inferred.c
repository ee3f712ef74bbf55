// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The compiler leaves no mark of a jump that it has threaded, or of an assignment that it has made
 * conditional. How often such a statement ran follows from the runs of those around it.
 */
#include "runner/coverage/sites.h"

#include "lib/text.h"
#include "runner/coverage/error_paths.h"

struct inference {
	struct placing *placing;
	struct watched_line *line;
	const char *file;
	const struct statement *statement;
};

static bool is_if(const struct statement *statement)
{
	return statement && statement->kind == STATEMENT_CONTROL &&
	       g_str_has_prefix(statement->text, "if(");
}

static bool is_else(const struct statement *statement)
{
	return statement && streq(statement->text, "else");
}

/* The last piece of all that begins with @statement, with its bodies. NULL if the text ends first.
 */
static const struct statement *end_of(const struct statement *statement)
{
	const struct statement *end;

	if (!statement || statement->kind == STATEMENT_OPEN)
		return statement ? statement->close : NULL;
	if (statement->kind != STATEMENT_CONTROL && statement->kind != STATEMENT_KEYWORD)
		return statement;
	end = end_of(statement->next);
	return end && is_if(statement) && is_else(end->next) ? end_of(end->next) : end;
}

static const struct statement *if_of(const struct statement *head)
{
	if (!is_else(head))
		return is_if(head) ? head : NULL;
	for (const struct statement *at = head; at && at->function == head->function;
	     at = at->previous)
		if (is_if(at) && end_of(at->next) == head->previous)
			return at;
	return NULL;
}

static const struct statement *first_in(const struct statement *body)
{
	return body && body->kind == STATEMENT_OPEN ? body->next : body;
}

static bool diverts(const struct statement *statement)
{
	return statement_is_jump(statement) || statement->kind == STATEMENT_LABEL;
}

/* Where the compiler knows a condition on one path, it marks that too as beginning after the paths
 * meet. */
static void drop_shared_sites(struct part *part)
{
	for (guint k = 0; k < part->unless->len; k++)
		for (guint i = part->sites->len; i--;)
			if (g_array_index(part->sites, struct site, i).place ==
			    g_array_index(part->unless, struct site, k).place)
				g_array_remove_index(part->sites, i);
}

/* It ran whenever @more did and @less, which may be NULL, did not. */
static bool runs_as(const struct inference *inference, const struct statement *more,
		    const struct statement *less)
{
	struct part *part = part_new();

	add_marks_of(inference->placing, inference->line, part->sites, inference->file, more);
	if (less && less->kind <= STATEMENT_SIMPLE)
		add_marks_of(inference->placing, inference->line, part->unless, inference->file,
			     less);
	if (less && !part->unless->len)
		g_array_set_size(part->sites, 0);
	drop_shared_sites(part);
	return line_add_part(inference->line, part);
}

static bool is_neighbour(const struct statement *at, const struct statement *statement)
{
	return at->kind <= STATEMENT_SIMPLE && at->block == statement->block &&
	       !statement_owner(at);
}

static bool runs_as_later_one(const struct inference *inference)
{
	const struct statement *statement = inference->statement;

	for (const struct statement *at = statement;
	     at && at->kind != STATEMENT_LABEL && !statement_owner(statement) &&
	     at != statement->block->close;
	     at = at->next) {
		if (at != statement && is_neighbour(at, statement) && runs_as(inference, at, NULL))
			return true;
		if (statement_is_jump(at))
			break;
	}
	return false;
}

/* @opens_branch says whether it is reached whenever its block is. */
static bool runs_as_earlier_one(const struct inference *inference, bool *opens_branch)
{
	const struct statement *statement = inference->statement, *at = statement->previous;

	*opens_branch = true;
	if (statement_owner(statement))
		return false;
	for (; at != statement->block && !diverts(at); at = at->previous)
		if (is_neighbour(at, statement) && runs_as(inference, at, NULL))
			return true;
	*opens_branch = at == statement->block;
	return false;
}

static bool runs_unless_other_branch(const struct inference *inference)
{
	const struct statement *statement = inference->statement;
	const struct statement *head = statement_owner(statement) ?:
								    statement_owner(statement->block);
	const struct statement *test = if_of(head), *end = test ? end_of(test->next) : NULL;
	const struct statement *other = head != test		  ? test :
					end && is_else(end->next) ? end->next :
								    NULL;

	return test && other && first_in(other->next) &&
	       runs_as(inference, test, first_in(other->next));
}

static bool has_other_way(const struct statement *first, const struct statement *last,
			  const struct statement *jump)
{
	for (const struct statement *at = first; at && at != last->next; at = at->next)
		if (at != jump && diverts(at))
			return true;
	return false;
}

/* A jump was taken whenever its "if" began, and what follows that did not. */
static bool runs_unless_sequel(const struct inference *inference)
{
	const struct statement *test = if_of(statement_governor(inference->statement));
	const struct statement *end = end_of(test), *sequel = end ? end->next : NULL;

	if (!sequel || statement_owner(test) || has_other_way(test, end, inference->statement))
		return false;
	while (sequel->kind == STATEMENT_LABEL && sequel->next)
		sequel = sequel->next;
	return runs_as(inference, test, sequel);
}

/* A function's last "return" runs whenever that does, if all its others are for errors. */
static bool runs_as_function(const struct inference *inference)
{
	const struct statement *last = inference->statement, *body = last->function->next;

	if (last->next != body->close)
		return false;
	for (const struct statement *at = body; at != last; at = at->next)
		if (statement_is_jump(at) && g_str_has_prefix(at->text, "return") &&
		    !statement_only_handles_error(at))
			return false;
	for (const struct statement *at = body; at != last; at = at->next)
		if (is_neighbour(at, last) && runs_as(inference, at, NULL))
			return true;
	return false;
}

bool place_by_inference(struct placing *placing, struct watched_line *line, const char *file,
			const struct statement *statement)
{
	const struct inference inference = { placing, line, file, statement };
	bool opens_branch;

	return statement->block &&
	       (runs_as_earlier_one(&inference, &opens_branch) || runs_as_later_one(&inference) ||
		(opens_branch && runs_unless_other_branch(&inference)) ||
		(statement_is_jump(statement) &&
		 (runs_unless_sequel(&inference) || runs_as_function(&inference))));
}
