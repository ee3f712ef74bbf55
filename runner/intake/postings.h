/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The mails of a thread, sorted into what was posted together. */
#include "runner/intake/mail.h"

/* One revision of a series, or a single patch. */
struct posting {
	const struct mail *first; /* which says whose it is */
	const struct mail *cover; /* or NULL */
	Mails *parts; /* in order; NULL where one is lacking */
	Mails *members; /* those, and every copy that a later one has replaced */
	int revision, total;
	const struct posting *answers; /* the one below which it was sent; or NULL */
	int borrowed; /* how many parts it has from that one, since only the others were sent again
		       */
};
DEFINE_LIST(Postings, struct posting)

struct thread {
	GHashTable *by_id;
	GHashTable *posting_of; /* for each mail that has been looked at; NULL for one that is in
				   none */
	GHashTable *parts_led; /* for a mail, how many parts were sent with it and below it */
	Postings *postings;
	const Mails *mails; /* in the order of their file */
};

/* It points into @mails. */
struct thread *thread_new(const Mails *mails);
void thread_free(struct thread *thread);
typedef struct thread Thread;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Thread, thread_free)

/* The posting that has @mail, or else the nearest mail above it; NULL if there is none. */
struct posting *thread_posting_around(const struct thread *thread, const struct mail *mail);
/* Makes @mail the posting's copy of its part, although a later one was sent. */
void posting_prefer(struct posting *posting, const struct mail *mail);
bool mail_is_cover(const struct mail *mail);
