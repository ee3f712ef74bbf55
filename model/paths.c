// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/paths.h"

#include "lib/file.h"
#include "lib/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include "lib/text.h"

#define FILE_LIKE ".*/.*|.*\\.(patch|diff|mbox|mbx)"

/* The nearest folder above this program that holds @marker, itself or under @installed. */
static char *find_above_program(const char *marker, const char *installed)
{
	g_autofree char *dir = g_file_read_link("/proc/self/exe", NULL) ?: g_strdup("/");

	while (!streq(dir, "/")) {
		*strrchr(dir, '/') = '\0';
		if (!*dir)
			break;
		for (const char *const *under = ARGV("", installed); *under; under++) {
			g_autofree char *path = path_join(dir, *under, marker);

			if (file_exists(path))
				return path_join(dir, *under);
		}
	}
	return path_join("/usr", installed);
}

const char *shipped_dir(void)
{
	static char *dir;

	if (g_once_init_enter(&dir))
		g_once_init_leave(&dir, find_above_program("configs/kernel/required.config",
							   "share/patchbench"));
	return dir;
}

char *agent_path(void)
{
	g_autofree char *dir = find_above_program("patchbench-agent", "libexec/patchbench");

	return path_join(dir, "patchbench-agent");
}

void add_own_programs_to_path(void)
{
	g_autofree char *agent = agent_path();
	g_autofree char *dir = g_path_get_dirname(agent);
	g_autofree char *path = g_strjoin(":", g_getenv("PATH") ?: "/usr/bin:/bin", dir, NULL);

	g_setenv("PATH", path, TRUE);
}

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

bool cache_lock(bool alone, GError **error)
{
	g_autofree char *path = path_join(cache_dir(), "lock");
	static int fd = -1;

	if (fd < 0 && make_dirs(cache_dir(), NULL))
		fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
	/* A cache that cannot be written cannot be cleaned either. */
	if (!alone)
		return fd < 0 || !flock(fd, LOCK_SH) ||
		       fail_broken(error, "cannot lock %s: %s", path, g_strerror(errno));
	return (fd >= 0 && !flock(fd, LOCK_EX | LOCK_NB)) ||
	       fail_broken(error, "%s: %s", cache_dir(),
			   errno == EWOULDBLOCK ?
				   "a run is using it; try again when that has ended" :
				   g_strerror(errno));
}

void cache_touch(const char *path)
{
	utimensat(AT_FDCWD, path, NULL, 0);
}

char *find_named(const char *kind, const char *folder, const char *name, const char *suffix,
		 GError **error)
{
	g_autoptr(Strings) known = strings_new();
	g_autofree char *advice = NULL;

	for (const char *const *root = ARGV("", shipped_dir()); *root; root++) {
		g_autofree char *dir = path_join(*root, folder);
		g_autoptr(Strings) entries = list_dir(dir);

		FOR_EACH(char, entry, entries) {
			g_autofree char *stem = NULL;

			if (!g_str_has_suffix(entry, suffix))
				continue;
			stem = g_strndup(entry, strlen(entry) - strlen(suffix));
			if (streq(stem, name))
				return path_join(dir, entry);
			strings_add_once(known, stem);
		}
	}
	advice = matches(FILE_LIKE, name) ? g_strdup("there is no such file") :
					    suggest_name(name, strings_vector(known));
	fail_input(error, "unknown %s '%s'; %s", kind, name, advice);
	return NULL;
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
