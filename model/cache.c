// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/cache.h"

#include "lib/file.h"
#include "lib/text.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <stdio.h>

/* Each process holds a lock on a file there, whose time says since when it uses the cache. */
#define USERS "users"

const char *cache_dir(void)
{
	static char *dir;

	if (g_once_init_enter(&dir)) {
		const char *chosen = g_getenv("PATCHBENCH_CACHE");
		g_autofree char *usual = path_join(g_get_user_cache_dir(), "patchbench");

		g_once_init_leave(&dir, g_canonicalize_filename(chosen && *chosen ? chosen : usual,
								NULL));
	}
	return dir;
}

/* Close it to unlock. A cache that cannot be written cannot be cleaned either, and gives -1. */
static int take_lock(const char *name, int how)
{
	g_autofree char *path = path_join(cache_dir(), name);
	int fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0666);

	flock(fd, how);
	return fd;
}

void cache_begin_use(void)
{
	g_autofree char *dir = path_join(cache_dir(), USERS);
	g_autofree char *unique = g_uuid_string_random();
	g_autofree char *name = path_join(USERS, unique);
	static int mark = -1;
	int lock;

	make_dirs(dir, NULL);
	lock = take_lock("lock", LOCK_SH);
	if (mark < 0)
		mark = take_lock(name, LOCK_SH);
	futimens(mark, NULL);
	close(lock);
}

void cache_touch(const char *entry)
{
	int lock = take_lock("lock", LOCK_SH);

	utimensat(AT_FDCWD, entry, NULL, 0);
	close(lock);
}

static gint64 time_of(const char *path)
{
	struct stat status = { 0 };

	lstat(path, &status);
	return status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
}

/* It also clears away the marks of those that have ended. */
static gint64 start_of_oldest_use(void)
{
	g_autofree char *dir = path_join(cache_dir(), USERS);
	g_autoptr(Strings) names = list_dir(dir);
	gint64 oldest = G_MAXINT64;

	FOR_EACH(char, name, names) {
		g_autofree char *path = path_join(dir, name);
		int mark = open(path, O_RDONLY | O_CLOEXEC);

		if (flock(mark, LOCK_EX | LOCK_NB))
			oldest = MIN(oldest, time_of(path));
		else
			unlink(path);
		close(mark);
	}
	return oldest;
}

bool cache_give_up(const char *entry, const char *doomed)
{
	int lock = take_lock("lock", LOCK_EX);
	bool is_moved = time_of(entry) < start_of_oldest_use() && !rename(entry, doomed);

	close(lock);
	return is_moved;
}

char *cached_file_hash(const char *path, GError **error)
{
	g_autofree char *fingerprint = file_fingerprint(path);
	g_autofree char *key = hash_of_text(fingerprint);
	g_autofree char *memo = path_join(cache_dir(), "hashes", key);
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
	g_autoptr(GMappedFile) file = NULL;
	g_autoptr(GError) cause = NULL;
	char *identity = read_file_or_null(memo);

	if (identity && *identity)
		return identity;
	g_free(identity);
	file = g_mapped_file_new(path, FALSE, &cause);
	if (!file) {
		fail_input(error, "%s", cause->message);
		return NULL;
	}
	g_checksum_update(hash, (const guchar *)g_mapped_file_get_contents(file),
			  (gssize)g_mapped_file_get_length(file));
	identity = hash_finish(hash);
	write_file(memo, identity, -1, NULL);
	return identity;
}
