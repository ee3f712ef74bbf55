// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/source.h"

#include "lib/file.h"
#include "lib/linux_version.h"
#include "model/cache.h"
#include "lib/process.h"
#include "lib/text.h"
#include "runner/intake/http.h"
#include "runner/kernel/unpack.h"
#include "model/setup.h"

#include <stdio.h>

#define CHECKOUT_TIMEOUT_S 1800
#define MAX_TARBALL_BYTES (2048 * MIB)
#define PACKAGED_SOURCES "/usr/src"
#define CONFIGURING_READS "(^|/)(scripts/|configs/|(Kconfig|Makefile|Kbuild)[^/]*$)"

/* Of several, that which the package linux-source stands for; the others are usually backports. */
char *source_default_path(void)
{
	g_autoptr(Strings) names = list_dir(PACKAGED_SOURCES);
	g_autofree char *depends = process_output(
		ARGV("dpkg-query", "--show", "--showformat", "${Depends}", "linux-source"), NULL);
	g_autofree char *packaged = first_match("\\blinux-source-(\\S+)", depends);
	const char *oldest = NULL;
	int oldest_version = G_MAXINT;

	FOR_EACH(char, name, names) {
		g_autofree char *number = first_match("\\Alinux-source-([\\d.]+)\\.tar\\.\\w+\\z",
						      name);
		int version = linux_version_parse(number);

		if (version && version == linux_version_parse(packaged))
			return path_join(PACKAGED_SOURCES, name);
		if (version && version < oldest_version) {
			oldest = name;
			oldest_version = version;
		}
	}
	return oldest ? path_join(PACKAGED_SOURCES, oldest) : NULL;
}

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
		return fail_input(error,
				  "--kernel %s: a folder has to be the top of a git tree; name "
				  "that, or a tarball",
				  dir);
	source->commit = process_output(ARGV("git", "--git-dir", source->path, "rev-parse",
					     "--quiet", "--verify", "--end-of-options", wanted),
					NULL);
	if (!source->commit)
		return fail_input(error,
				  "--kernel %s: there is no commit '%s'; fetch it, or name another "
				  "after the @",
				  dir, ref ?: "HEAD");
	tree = g_strconcat(source->commit, "^{tree}", NULL);
	source->identity = process_output(ARGV("git", "--git-dir", source->path, "rev-parse", tree),
					  error);
	source->label = g_strdup_printf(SOURCE_COMMIT_PREFIX "%.12s", source->commit);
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
				      "variant worktree:%s has them",
				      dir, dir);
	}
	return source->identity;
}

static bool find(struct source *source, const char *argument, struct progress *progress,
		 GError **error)
{
	if (is_url(argument)) {
		g_autofree char *copy = http_get(argument, MAX_TARBALL_BYTES, CACHE_FOR_EVER,
						 progress, error);

		return copy && find_tarball(source, copy, error);
	}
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
	return fail_input(error,
			  "--kernel %s: there is no such tarball or git tree; look at the path",
			  argument);
}

struct source *source_find(const char *argument, struct progress *progress, GError **error)
{
	g_autoptr(Source) source = g_new0(struct source, 1);
	g_autofree char *packaged = argument ? NULL : source_default_path();

	if (!argument && !packaged) {
		fail_input(error, PACKAGED_SOURCES " has no kernel source; install the package "
						   "linux-source, or name a source with --kernel");
		return NULL;
	}
	return find(source, argument ?: packaged, progress, error) ? g_steal_pointer(&source) :
								     NULL;
}

struct source *source_at(const struct source *source, const char *commit, GError **error)
{
	g_autoptr(Source) other = g_new0(struct source, 1);

	return find_commit(other, source->path, commit, NULL, error) ? g_steal_pointer(&other) :
								       NULL;
}

struct source *source_excerpt(const struct source *source, const Strings *files, const char *slot)
{
	g_autoptr(GString) pattern = g_string_new(CONFIGURING_READS);
	struct source *excerpt = g_new(struct source, 1);

	FOR_EACH(char, file, files) {
		g_autofree char *escaped = g_regex_escape_string(file, -1);

		g_string_append_printf(pattern, "|(^|/)%s$", escaped);
	}
	*excerpt = (struct source){ .path = g_strdup(source->path),
				    .commit = g_strdup(source->commit),
				    .identity = g_strdup(source->identity),
				    .slot = g_strdup(slot),
				    .label = g_strdup(source->label),
				    .only = g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL) };
	return excerpt;
}

char *source_release(const struct source *source)
{
	g_autofree char *name = g_strconcat(source->identity, ".makefile", NULL);
	g_autofree char *memo = path_join(cache_dir(), "hashes", name);
	g_autofree char *makefile = NULL;

	if (source->commit) {
		g_autofree char *blob = g_strconcat(source->commit, ":Makefile", NULL);

		makefile = process_output(
			ARGV("git", "--git-dir", source->path, "cat-file", "blob", blob), NULL);
		return linux_release_in_makefile(makefile);
	}
	makefile = read_file_or_null(memo);
	if (!makefile) {
		makefile = unpack_makefile_head(source->path);
		if (makefile)
			write_file(memo, makefile, -1, NULL);
	}
	return linux_release_in_makefile(makefile);
}

int source_version(const struct source *source)
{
	g_autofree char *release = source_release(source);

	return linux_version_parse(release);
}

int source_version_of(const char *argument, const char *base, struct progress *progress,
		      GError **error)
{
	/* The builder finds the source again, and has the remarks on a git tree. */
	struct progress *of_download = argument && is_url(argument) ? progress : NULL;
	g_autoptr(Source) source = source_find(argument, of_download, error);
	int version;

	if (source && base) {
		g_autoptr(Source) tree = source;

		source = source_at(tree, base, error);
	}
	if (!source)
		return 0;
	version = source_version(source);
	if (!version)
		fail_input(error,
			   "%s has no Makefile that gives its version of Linux; give --kernel the "
			   "top of a kernel's source",
			   source->label);
	return version;
}

void source_free(struct source *source)
{
	g_clear_pointer(&source->only, g_regex_unref);
	g_free(source->path);
	g_free(source->commit);
	g_free(source->identity);
	g_free(source->slot);
	g_free(source->label);
	g_free(source);
}

/* With an index of our own, nothing is written in the user's repository. */
static char *run_git_in(const struct source *source, const char *tree, const char *const *command,
			const char *input, GError **error)
{
	g_autofree char *index = g_strdup_printf("GIT_INDEX_FILE=%s/index", source->slot);
	g_autoptr(Strings) argv = strings_new();
	g_auto(Process) git = {
		.env = ARGV(index), .dir = tree, .input = input, .timeout_s = CHECKOUT_TIMEOUT_S
	};

	strings_add_all(argv, ARGV("git", "--git-dir", source->path, "--work-tree", tree, "-c",
				   "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c",
				   "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c",
				   "core.autocrlf=false", "-c", "core.checkStat=minimal", "-c",
				   "core.trustCtime=false", "-c", "core.quotePath=false"));
	strings_add_all(argv, command);
	git.argv = strings_vector(argv);
	return process_check(&git, error) ? g_strdup(git.output->str) : NULL;
}

static bool check_out_excerpt(const struct source *source, const char *tree, GError **error)
{
	g_autofree char *read = run_git_in(source, tree, ARGV("read-tree", source->commit), NULL,
					   error);
	g_autofree char *listing = NULL;
	g_auto(GStrv) files = NULL;
	g_autoptr(GString) wanted = g_string_new(NULL);
	g_autofree char *written = NULL;

	if (read)
		listing = run_git_in(source, tree, ARGV("ls-files"), NULL, error);
	if (!listing)
		return false;
	files = split_lines(listing);
	for (char **file = files; *file; file++)
		if (g_regex_match(source->only, *file, 0, NULL))
			g_string_append_printf(wanted, "%s\n", *file);
	written = run_git_in(source, tree, ARGV("checkout-index", "--force", "--stdin"),
			     wanted->str, error);
	return written;
}

static bool check_out(const struct source *source, const char *tree, GError **error)
{
	g_autofree char *stale_lock = path_join(source->slot, "index.lock");
	g_autofree char *written = NULL;

	remove(stale_lock);
	if (!make_dirs(tree, error))
		return false;
	if (source->only)
		return check_out_excerpt(source, tree, error);
	written = run_git_in(source, tree,
			     ARGV("read-tree", "--reset", "-u", "--no-recurse-submodules",
				  source->commit),
			     NULL, error);
	return written;
}

bool source_lay_out(const struct source *source, const char *tree, struct progress *progress,
		    GError **error)
{
	if (!source->only)
		progress_note(progress, "%s %s", source->commit ? "checking out" : "unpacking",
			      source->label);
	if (source->commit)
		return check_out(source, tree, error);
	return unpack_kernel(source->path, tree, source->only, progress, error);
}
