// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/source.h"

#include "lib/file.h"
#include "lib/paths.h"
#include "lib/process.h"
#include "lib/text.h"
#include "runner/intake/http.h"
#include "runner/kernel/unpack.h"

#include <stdio.h>

#define CHECKOUT_TIMEOUT_S 1800
#define MAX_TARBALL_BYTES (2048 * MIB)

static bool find_tarball(struct source *source, const char *path, GError **error)
{
	if (!unpack_check(path, error))
		return false;
	source->path = g_canonicalize_filename(path, NULL);
	source->label = g_path_get_basename(path);
	source->identity = cached_file_hash(source->path, error);
	source->slot = path_join(cache_dir(), "sources", source->identity);
	return source->identity;
}

static bool find_commit(struct source *source, const char *dir, const char *ref,
			struct progress *progress, GError **error)
{
	g_autofree char *dot_git = path_join(dir, ".git");
	g_autofree char *wanted = g_strconcat(ref ?: "HEAD", "^{commit}", NULL);
	g_autofree char *tree = NULL;
	g_autofree char *key = NULL;

	source->path = process_output(ARGV("git", "--git-dir", file_exists(dot_git) ? dot_git : dir,
					   "rev-parse", "--absolute-git-dir"),
				      NULL);
	if (!source->path)
		return fail_input(error, "--kernel %s: a folder has to be the top of a git tree",
				  dir);
	source->commit = process_output(ARGV("git", "--git-dir", source->path, "rev-parse",
					     "--quiet", "--verify", "--end-of-options", wanted),
					NULL);
	if (!source->commit)
		return fail_input(error, "--kernel %s: there is no commit '%s'", dir,
				  ref ?: "HEAD");
	tree = g_strconcat(source->commit, "^{tree}", NULL);
	source->identity = process_output(ARGV("git", "--git-dir", source->path, "rev-parse", tree),
					  error);
	source->label = g_strdup_printf("commit %.12s", source->commit);
	key = hash_of_text(source->path);
	source->slot = path_join(cache_dir(), "sources", key);
	if (!ref && progress) {
		g_autofree char *edits = process_output(ARGV("git", "-C", dir,
							     "--no-optional-locks", "status",
							     "--porcelain", "-uno"),
							NULL);

		if (edits && *edits)
			progress_note(progress,
				      "the baseline leaves out the uncommitted edits in %s; the "
				      "variant worktree:DIR has them",
				      dir);
	}
	return source->identity;
}

static bool find(struct source *source, const char *argument, struct progress *progress,
		 GError **error)
{
	g_autofree char *copy = is_url(argument) ? http_get(argument, MAX_TARBALL_BYTES,
							    CACHE_FOR_EVER, progress, error) :
						   NULL;

	if (is_url(argument))
		return copy && find_tarball(source, copy, error);
	if (is_dir(argument))
		return find_commit(source, argument, NULL, progress, error);
	if (file_exists(argument))
		return find_tarball(source, argument, error);
	/* Both a folder and a ref may have an @ in them. */
	for (const char *at = strchr(argument, '@'); at; at = strchr(at + 1, '@')) {
		g_autofree char *dir = g_strndup(argument, at - argument);

		if (is_dir(dir))
			return find_commit(source, dir, at + 1, progress, error);
	}
	if (streq(argument, DEFAULT_KERNEL_SOURCE))
		return fail_input(
			error,
			"%s is missing; install linux-source-6.1, or name a source with --kernel",
			argument);
	return fail_input(error, "--kernel %s: there is no such tarball or git tree", argument);
}

struct source *source_find(const char *argument, struct progress *progress, GError **error)
{
	g_autoptr(Source) source = g_new0(struct source, 1);

	return find(source, argument ?: DEFAULT_KERNEL_SOURCE, progress, error) ?
		       g_steal_pointer(&source) :
		       NULL;
}

struct source *source_at(const struct source *source, const char *commit, GError **error)
{
	g_autoptr(Source) other = g_new0(struct source, 1);

	return find_commit(other, source->path, commit, NULL, error) ? g_steal_pointer(&other) :
								       NULL;
}

void source_free(struct source *source)
{
	g_free(source->path);
	g_free(source->commit);
	g_free(source->identity);
	g_free(source->slot);
	g_free(source->label);
	g_free(source);
}

/* With an index of our own, nothing is written in the user's repository. */
static bool check_out(const struct source *source, const char *tree, GError **error)
{
	g_autofree char *index = g_strdup_printf("GIT_INDEX_FILE=%s/index", source->slot);
	g_autofree char *stale_lock = path_join(source->slot, "index.lock");
	g_auto(Process) git = {
		.argv = ARGV("git", "--git-dir", source->path, "--work-tree", tree, "-c",
			     "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c",
			     "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c",
			     "core.autocrlf=false", "-c", "core.checkStat=minimal", "-c",
			     "core.trustCtime=false", "read-tree", "--reset", "-u",
			     "--no-recurse-submodules", source->commit),
		.env = ARGV(index),
		.dir = tree,
		.timeout_s = CHECKOUT_TIMEOUT_S,
	};

	remove(stale_lock);
	return make_dirs(tree, error) && process_check(&git, error);
}

bool source_lay_out(const struct source *source, const char *tree, struct progress *progress,
		    GError **error)
{
	progress_note(progress, "%s %s", source->commit ? "checking out" : "unpacking",
		      source->label);
	if (source->commit)
		return check_out(source, tree, error);
	return unpack_kernel(source->path, tree, progress, error);
}
