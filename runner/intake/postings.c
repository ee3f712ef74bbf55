// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/intake/postings.h"

#include "runner/intake/series.h"

/* git send-email sends a series within seconds. What follows later answers something. */
#define MOST_SECONDS_APART 600
#define MOST_DEPTH 2000

bool mail_is_cover(const struct mail *mail)
{
	return !mail->is_reply && mail->total && !mail->number;
}

static bool is_patch(const struct mail *mail)
{
	return !mail->is_reply && !mail_is_cover(mail) && has_diff(mail->diff);
}

static const struct mail *parent_of(const struct thread *thread, const struct mail *mail)
{
	return mail->parent_id ? g_hash_table_lookup(thread->by_id, mail->parent_id) : NULL;
}

/* It, or the nearest mail above it, that is in a posting. Mails may answer each other in a circle.
 */
static const struct mail *nearest_posted(const struct thread *thread, const struct mail *mail)
{
	for (int depth = 0; mail && depth < MOST_DEPTH; depth++) {
		if (g_hash_table_lookup(thread->posting_of, mail))
			return mail;
		mail = parent_of(thread, mail);
	}
	return NULL;
}

struct posting *thread_posting_around(const struct thread *thread, const struct mail *mail)
{
	return g_hash_table_lookup(thread->posting_of, nearest_posted(thread, mail));
}

/* Where the mail belongs among the parts; for an unnumbered one with a new title, after them. */
static guint slot_for(const struct posting *posting, const struct mail *mail)
{
	guint slot = 0;

	if (mail->number)
		return (guint)mail->number - 1;
	while (slot < posting->parts->len) {
		const struct mail *part = posting->parts->pdata[slot];

		if (part && streq(part->title, mail->title))
			break;
		slot++;
	}
	return slot;
}

static const struct mail *rival_of(const struct posting *posting, const struct mail *mail)
{
	guint slot = slot_for(posting, mail);

	if (mail_is_cover(mail))
		return posting->cover;
	return slot < posting->parts->len ? posting->parts->pdata[slot] : NULL;
}

void posting_prefer(struct posting *posting, const struct mail *mail)
{
	guint slot = slot_for(posting, mail);

	if (mail_is_cover(mail)) {
		posting->cover = mail;
		return;
	}
	if (slot >= posting->parts->len)
		g_ptr_array_set_size(posting->parts, (int)slot + 1);
	posting->parts->pdata[slot] = (void *)mail;
}

static bool was_sent_with(const struct mail *mail, const struct mail *other)
{
	return streq(mail->sender, other->sender) &&
	       ABS(mail->time - other->time) <= MOST_SECONDS_APART;
}

/* The cover or the earliest part that @mail was sent with, going by what each answers. */
static const struct mail *leader_of(const struct thread *thread, const struct mail *mail)
{
	const struct mail *parent = parent_of(thread, mail);

	while (parent && !parent->is_reply && parent->total == mail->total &&
	       parent->number < mail->number && was_sent_with(parent, mail)) {
		mail = parent;
		parent = parent_of(thread, mail);
	}
	return mail;
}

static int count_parts_led(const struct thread *thread, const struct mail *mail)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(thread->parts_led, mail));
}

static void note_leader(struct thread *thread, const struct mail *mail)
{
	const struct mail *leader = leader_of(thread, mail);

	if (is_patch(mail) && mail->number && leader != mail)
		g_hash_table_insert(thread->parts_led, (void *)leader,
				    GINT_TO_POINTER(count_parts_led(thread, leader) + 1));
}

/* A series that was sent whole is a posting of its own, even under the same numbers. */
static bool begins_whole_series(const struct thread *thread, const struct mail *mail)
{
	int led = count_parts_led(thread, mail);

	return led && mail->number <= 1 && mail->number + led >= mail->total;
}

static bool has_revision_of(const struct posting *posting, const struct mail *mail, bool is_below)
{
	if (mail->revision)
		return mail->revision == posting->revision;
	/* A part whose subject has no revision is of that of the mail that it answers. */
	return is_below || posting->revision == 1 || mail->dotted_major == posting->revision;
}

/* As a co-author's part does, where "git format-patch --thread" has kept each author's address. */
static bool fills_gap(const struct thread *thread, const struct posting *posting,
		      const struct mail *mail)
{
	GHashTableIter others;
	struct mail *other;

	g_hash_table_iter_init(&others, thread->by_id);
	while (g_hash_table_iter_next(&others, NULL, (void **)&other))
		if (is_patch(other) && other->number == mail->number &&
		    other->total == mail->total && streq(other->sender, posting->first->sender))
			return false;
	return true;
}

/* An author may count each part's revisions by itself, as in "v2 1/2" and "v4 2/2". */
static bool has_own_revision(const struct thread *thread, const struct posting *posting,
			     const struct mail *mail)
{
	if (mail->total < 2 || mail_is_cover(mail) || rival_of(posting, mail) ||
	    !was_sent_with(mail, posting->first))
		return false;
	FOR_EACH(struct mail, other, thread->mails) {
		bool is_alike = other != mail && !other->is_reply && other->total == mail->total &&
				was_sent_with(other, mail);

		if (is_alike &&
		    (other->number == mail->number ||
		     (other != posting->first && other->number == posting->first->number)))
			return false;
	}
	return true;
}

/* Whether @mail is a part of @posting, or is one that was sent again. */
static bool belongs_to(const struct thread *thread, const struct posting *posting,
		       const struct mail *mail)
{
	const struct mail *parent = parent_of(thread, mail);
	const struct mail *above = nearest_posted(thread, parent);
	const struct mail *rival = rival_of(posting, mail);
	bool is_below = above && g_hash_table_lookup(thread->posting_of, above) == posting;
	bool is_own = streq(mail->sender, posting->first->sender);

	if (mail->total != posting->total ||
	    !(has_revision_of(posting, mail, is_below) || has_own_revision(thread, posting, mail)))
		return false;
	if (rival && !streq(mail->sender, rival->sender))
		return false;
	if (begins_whole_series(thread, mail) && (rival || posting->parts->pdata[0]))
		return false;
	/* Under another title it has to answer the part that it replaces, or a cover sent anew. */
	if (rival)
		return streq(mail->title, rival->title) ||
		       (mail->total && is_below &&
			(above == rival ||
			 (above == posting->cover && !was_sent_with(mail, rival))));
	if (mail->number > mail->total)
		return is_below || is_own;
	/* "git format-patch" gives each author's own address, and by default no threads. */
	if (!mail->parent_id)
		return !posting->first->parent_id || is_own;
	if (!mail->total)
		return is_own && (is_below || streq(mail->parent_id, posting->first->parent_id)) &&
		       was_sent_with(mail, posting->first);
	if (!is_own)
		return is_below && above == parent && fills_gap(thread, posting, mail);
	return is_below || !above || streq(mail->parent_id, posting->first->parent_id);
}

static void posting_free(void *pointer)
{
	struct posting *posting = pointer;

	g_ptr_array_unref(posting->parts);
	g_ptr_array_unref(posting->members);
	g_free(posting);
}

static struct posting *find_posting(struct thread *thread, const struct mail *mail)
{
	struct posting *above = thread_posting_around(thread, parent_of(thread, mail));
	struct posting *posting;

	if (above && belongs_to(thread, above, mail))
		return above;
	for (guint i = thread->postings->len; i--;)
		if (belongs_to(thread, thread->postings->pdata[i], mail))
			return thread->postings->pdata[i];
	posting = g_new(struct posting, 1);
	*posting = (struct posting){ .first = mail,
				     .parts = g_ptr_array_new(),
				     .members = g_ptr_array_new(),
				     .revision = MAX(mail->revision, 1),
				     .total = mail->total,
				     .answers = above };
	/* "v2.1" below v2 is a revision, and anywhere else a version of Linux. */
	if (above && mail->dotted_major == above->revision)
		posting->revision = above->revision;
	g_ptr_array_set_size(posting->parts, mail->total);
	g_ptr_array_add(thread->postings, posting);
	return posting;
}

static void place(struct thread *thread, const struct mail *mail)
{
	const struct mail *rival;
	struct posting *posting;

	if (!is_patch(mail) && !mail_is_cover(mail))
		return;
	posting = find_posting(thread, mail);
	rival = rival_of(posting, mail);
	if (!rival || mail->time >= rival->time)
		posting_prefer(posting, mail);
	g_ptr_array_add(posting->members, (void *)mail);
	g_hash_table_insert(thread->posting_of, (void *)mail, posting);
}

/* A mailbox may be in any order, and what a mail answers has to be known first. */
static void place_from_the_top(struct thread *thread, const struct mail *mail)
{
	g_autoptr(Mails) waiting = g_ptr_array_new();

	for (; mail && !g_hash_table_contains(thread->posting_of, mail);
	     mail = parent_of(thread, mail)) {
		g_hash_table_insert(thread->posting_of, (void *)mail, NULL);
		g_ptr_array_add(waiting, (void *)mail);
	}
	for (guint i = waiting->len; i--;)
		place(thread, waiting->pdata[i]);
}

/* The part of @older that @mail was sent in place of; -1 if it does not answer one such. */
static int slot_replaced(const struct thread *thread, const struct posting *older,
			 const struct mail *mail)
{
	const struct mail *above = nearest_posted(thread, parent_of(thread, mail));

	if (!above || !above->number || g_hash_table_lookup(thread->posting_of, above) != older)
		return -1;
	if (mail->total == older->total ? mail->number != above->number :
					  !streq(mail->title, above->title))
		return -1;
	return above->number - 1;
}

/* An author may send only the parts that changed, each in answer to the old one. */
static void complete_from_older(const struct thread *thread, struct posting *posting)
{
	const struct posting *older = posting->answers;
	g_autoptr(Mails) whole = NULL;
	int own = 0;

	if (!older || posting->cover || !streq(posting->first->sender, older->first->sender) ||
	    posting->revision < older->revision)
		return;
	whole = g_ptr_array_copy(older->parts, NULL, NULL);
	FOR_EACH(struct mail, part, posting->parts) {
		int slot = part ? slot_replaced(thread, older, part) : 0;

		if (slot < 0)
			return;
		if (part)
			whole->pdata[slot] = part;
		own += part != NULL;
	}
	posting->borrowed = (int)whole->len - own;
	g_ptr_array_unref(posting->parts);
	posting->parts = g_steal_pointer(&whole);
}

struct thread *thread_new(const Mails *mails)
{
	struct thread *thread = g_new(struct thread, 1);

	*thread = (struct thread){ g_hash_table_new(g_str_hash, g_str_equal),
				   g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
				   g_ptr_array_new_with_free_func(posting_free), mails };
	FOR_EACH(struct mail, mail, mails)
		if (mail->id && !g_hash_table_contains(thread->by_id, mail->id))
			g_hash_table_insert(thread->by_id, mail->id, mail);
	FOR_EACH(struct mail, mail, mails)
		note_leader(thread, mail);
	FOR_EACH(struct mail, mail, mails)
		place_from_the_top(thread, mail);
	FOR_EACH(struct posting, posting, thread->postings)
		complete_from_older(thread, posting);
	return thread;
}

void thread_free(struct thread *thread)
{
	g_hash_table_unref(thread->by_id);
	g_hash_table_unref(thread->posting_of);
	g_hash_table_unref(thread->parts_led);
	g_ptr_array_unref(thread->postings);
	g_free(thread);
}
