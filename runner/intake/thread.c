// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/intake/thread.h"

#include "runner/intake/postings.h"

#define MOST_NAME_LENGTH 40
#define MOST_LISTED 12

static void take_base(struct series *series, const struct mail *mail)
{
	series_take_base(series, mail->diff);
	series_take_base(series, mail->message);
}

/* @cover may be NULL, and so may some of @parts. */
static struct series *make_series(const struct mail *cover, const Mails *parts, const char *origin)
{
	struct series *series = series_new();

	if (cover) {
		series->title = g_strdup(cover->title);
		series->cover = g_strdup(cover->message);
		take_base(series, cover);
	}
	FOR_EACH(struct mail, part, parts) {
		if (!part)
			continue;
		series_add(series, origin, part->title, part->message, part->diff);
		series->title = series->title ?: g_strdup(part->title);
		take_base(series, part);
	}
	series->name = slug_of(series->title ?: "", MOST_NAME_LENGTH);
	return series;
}

static struct series *series_of_one(const struct mail *mail, const char *origin)
{
	g_autoptr(Mails) parts = g_ptr_array_new();

	g_ptr_array_add(parts, (void *)mail);
	return make_series(NULL, parts, origin);
}

static guint count_present(const struct posting *posting)
{
	guint count = 0;

	FOR_EACH(struct mail, part, posting->parts)
		count += part != NULL;
	return count;
}

static char *describe_posting(const struct thread *thread, const struct posting *posting)
{
	const struct mail *first = posting->first;
	guint index = 0, count = count_present(posting);

	g_ptr_array_find(thread->postings, posting, &index);
	return g_strdup_printf("@posting%u is v%d of \"%s\"%s%s, %u patch%s, from %s", index + 1,
			       posting->revision, first->title, *first->target ? " for " : "",
			       first->target, count, count == 1 ? "" : "es", first->sender);
}

static char *list_postings(const struct thread *thread, const Postings *postings)
{
	GString *list = g_string_new(NULL);

	for (guint i = 0; i < MIN(postings->len, MOST_LISTED); i++) {
		g_autofree char *line = describe_posting(thread, postings->pdata[i]);

		g_string_append_printf(list, "\n  %s", line);
	}
	if (postings->len > MOST_LISTED)
		g_string_append_printf(list, "\n  and %u more", postings->len - MOST_LISTED);
	return g_string_free(list, FALSE);
}

/* Someone else's patch below a posting, which does not claim to be its next revision. */
static bool is_counter_proposal(const struct posting *posting)
{
	const struct posting *original = posting->answers;

	return original && !streq(posting->first->sender, original->first->sender) &&
	       posting->revision <= original->revision;
}

static bool is_replaced(const struct thread *thread, const struct posting *posting)
{
	FOR_EACH(struct posting, other, thread->postings)
		if (other->answers == posting && other->borrowed)
			return true;
	return false;
}

/* As when an RFC comes again as a PATCH, with no new revision. */
static bool was_sent_again(const struct thread *thread, const struct posting *posting)
{
	const struct mail *first = posting->first;

	FOR_EACH(struct posting, other, thread->postings)
		if (other->revision == posting->revision && other->first->time > first->time &&
		    streq(other->first->sender, first->sender) &&
		    streq(other->first->title, first->title) &&
		    streq(other->first->target, first->target))
			return true;
	return false;
}

/* Those of @revision that could be meant; with 0, those of the highest. */
static Postings *find_candidates(const struct thread *thread, int revision)
{
	Postings *candidates = g_ptr_array_new();
	int wanted = revision;

	FOR_EACH(struct posting, posting, thread->postings)
		if (!revision && !is_counter_proposal(posting))
			wanted = MAX(wanted, posting->revision);
	FOR_EACH(struct posting, posting, thread->postings)
		if (posting->revision == wanted && !is_counter_proposal(posting) &&
		    !was_sent_again(thread, posting) && (revision || !is_replaced(thread, posting)))
			g_ptr_array_add(candidates, posting);
	return candidates;
}

static bool refuse_choice(const struct thread *thread, const Postings *candidates,
			  const struct thread_choice *choice, GError **error)
{
	g_autoptr(Postings) highest = find_candidates(thread, 0);
	g_autofree char *list = list_postings(thread, candidates ?: thread->postings);

	if (!highest->len)
		return fail_input(
			error,
			"%s: there is no diff in it, other than in replies; give the thread in "
			"which the patch was posted, or link to the reply",
			choice->origin);
	if (candidates && !candidates->len)
		return fail_input(error,
				  "%s has no v%d; its highest revision is v%d, so ask for that, or "
				  "leave @v out",
				  choice->origin, choice->wish.revision,
				  ((const struct posting *)highest->pdata[0])->revision);
	return fail_input(error,
			  "%s holds several postings, and nothing says which is meant; put one of "
			  "these after its name, or link to one of its mails:%s",
			  choice->origin, list);
}

static struct posting *choose_posting(const struct thread *thread, const struct mail *linked,
				      const struct thread_choice *choice, GError **error)
{
	struct posting *around = thread_posting_around(thread, linked);
	struct thread_wish wish = choice->wish;
	g_autoptr(Postings) candidates = NULL;

	if (wish.posting && wish.posting <= (int)thread->postings->len)
		return thread->postings->pdata[wish.posting - 1];
	if (!wish.posting && around && (!wish.revision || wish.revision == around->revision)) {
		if (g_ptr_array_find(around->members, linked, NULL) && !around->borrowed)
			posting_prefer(around, linked);
		return around;
	}
	if (!wish.posting)
		candidates = find_candidates(thread, wish.revision);
	if (candidates && candidates->len == 1)
		return candidates->pdata[0];
	refuse_choice(thread, candidates, choice, error);
	return NULL;
}

static bool check_whole(const struct posting *posting, guint mails,
			const struct thread_choice *choice, GError **error)
{
	g_autoptr(GString) missing = g_string_new(NULL);

	for (int i = 0; i < posting->total && i < (int)posting->parts->len; i++)
		if (!posting->parts->pdata[i])
			g_string_append_printf(missing, "%s%d/%d", missing->len ? ", " : "", i + 1,
					       posting->total);
	if (!missing->len || (choice->is_patch_file && count_present(posting)))
		return true;
	return fail_input(
		error,
		"%s: v%d of the series is incomplete: it lacks patch %.200s; save the whole "
		"thread, and give that%s",
		choice->origin, posting->revision, missing->str,
		count_present(posting) && (mails == 1 || choice->message_id) ?
			"; to take this mail alone, put @alone after its name" :
			"");
}

static void say_choice(const struct thread *thread, const struct posting *posting,
		       const struct series *series, guint mails, const char *origin,
		       struct progress *progress)
{
	g_autoptr(Postings) others = g_ptr_array_new();
	g_autofree char *list = NULL;
	guint count = series->patches->len;

	progress_note(progress, "%s: took v%d of \"%s\", %u patch%s, and left out %u other mail%s",
		      origin, posting->revision, series->name, count, count == 1 ? "" : "es",
		      mails - count, plural(mails - count));
	if (posting->borrowed)
		progress_note(progress,
			      "only a part of the series was sent again, so %d of its patches are "
			      "those of v%d",
			      posting->borrowed, posting->answers->revision);
	FOR_EACH(struct posting, other, thread->postings)
		if (other != posting)
			g_ptr_array_add(others, other);
	list = list_postings(thread, others);
	if (others->len)
		progress_note(
			progress,
			"to take another posting of the thread, put one of these after its name:%s",
			list);
}

/* As from "cat *.patch" or "git log -p": no mail answers another, and none is a later revision. */
static bool is_plain_sequence(const struct thread *thread)
{
	const struct posting *first = thread->postings->len > 1 ? thread->postings->pdata[0] : NULL;

	FOR_EACH(struct posting, posting, thread->postings)
		if (!first || posting->answers || posting->revision != first->revision)
			return false;
	return first;
}

static struct series *series_of_all(const struct thread *thread, const char *origin)
{
	g_autoptr(Mails) parts = g_ptr_array_new();

	FOR_EACH(struct mail, mail, thread->mails) {
		const struct posting *posting = g_hash_table_lookup(thread->posting_of, mail);

		if (posting && g_ptr_array_find(posting->parts, mail, NULL))
			g_ptr_array_add(parts, mail);
	}
	return make_series(NULL, parts, origin);
}

/* The one mail that is meant, whatever is around it; or NULL. */
static const struct mail *find_lone_mail(const Mails *mails, const struct mail *linked,
					 const struct thread_choice *choice)
{
	const struct mail *only = mails->len == 1 ? mails->pdata[0] : NULL;
	const struct mail *mail = linked ?: only;
	struct thread_wish wish = choice->wish;

	if (!mail || !has_diff(mail->diff) || mail_is_cover(mail) || wish.revision || wish.posting)
		return NULL;
	return wish.alone || mail->is_reply || (only && choice->is_patch_file) ? mail : NULL;
}

struct series *thread_choose(const Mails *mails, const struct thread_choice *choice,
			     struct progress *progress, GError **error)
{
	g_autoptr(Thread) thread = thread_new(mails);
	const struct mail *linked = choice->message_id ?
					    g_hash_table_lookup(thread->by_id, choice->message_id) :
					    NULL;
	const struct mail *lone = find_lone_mail(mails, linked, choice);
	const struct posting *posting;
	struct series *series;

	if (choice->message_id && !linked && progress)
		progress_note(progress,
			      "warning: the thread lacks the linked mail <%s>, so that did not "
			      "decide what is taken",
			      choice->message_id);
	if (lone && mails->len > 1 && progress)
		progress_note(progress, "%s: took only the diff in the linked mail, \"%s\"",
			      choice->origin, lone->title);
	if (lone)
		return series_of_one(lone, choice->origin);
	if (choice->wish.alone) {
		fail_input(error,
			   "%s: @alone takes one mail that has a diff; link to one, or save one by "
			   "itself",
			   choice->origin);
		return NULL;
	}
	if (choice->is_patch_file && is_plain_sequence(thread))
		return series_of_all(thread, choice->origin);
	posting = choose_posting(thread, linked, choice, error);
	if (!posting || !check_whole(posting, mails->len, choice, error))
		return NULL;
	series = make_series(posting->cover, posting->parts, choice->origin);
	if (mails->len > 1 && progress)
		say_choice(thread, posting, series, mails->len, choice->origin, progress);
	return series;
}
