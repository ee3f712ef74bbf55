// SPDX-License-Identifier: GPL-2.0-or-later
/* Files and folders come, go and are looked up. */
#include <dirent.h>

#include "runner/micro/micro.h"

/* Enough for each filesystem's largest form of a folder, with names this long. */
#define LARGE_FOLDER 600
#define LONG_STEM "a-name-that-is-long-so-that-few-entries-fill-a-block-of-the-folder"
#define DEEP_PATH "a/b/c/d/e/f"
#define SMALL_FILE_BYTES 100

static const char *file_of(const struct worker *worker, int number)
{
	return name_of(worker, "file", number);
}

static void create(struct worker *worker, int number)
{
	create_file(file_of(worker, number));
}

static void remove_one(struct worker *worker, int number)
{
	must(unlink(file_of(worker, number)));
}

static void create_and_unlink(struct worker *worker, int number)
{
	create(worker, number);
	remove_one(worker, number);
}

static void create_one(struct worker *worker)
{
	create(worker, 0);
}

static void create_all(struct worker *worker)
{
	for (int number = 0; number < worker->benchmark->count; number++)
		create(worker, number);
}

static void create_all_and_forget(struct worker *worker)
{
	create_all(worker);
	drop_caches();
}

static void write_file(const struct worker *worker, const char *name, bool syncs)
{
	static const char content[4 * PAGE] = "content";
	int fd = (int)must(open(name, O_WRONLY | O_CREAT | O_TRUNC, 0644));

	must_move(write(fd, content, worker->benchmark->bytes), worker->benchmark->bytes);
	if (syncs)
		must(fsync(fd));
	close(fd);
}

static void create_and_write(struct worker *worker, int number)
{
	write_file(worker, file_of(worker, number), false);
}

static void create_and_fsync(struct worker *worker, int number)
{
	write_file(worker, file_of(worker, number), true);
}

static void write_all(struct worker *worker)
{
	for (int number = 0; number < worker->benchmark->count; number++)
		create_and_write(worker, number);
}

static void write_all_and_forget(struct worker *worker)
{
	write_all(worker);
	drop_caches();
}

static void read_whole(struct worker *worker, int number)
{
	read_text(file_of(worker, number));
}

static void fsync_folder(void)
{
	int folder = (int)must(open(".", O_RDONLY | O_DIRECTORY));

	must(fsync(folder));
	close(folder);
}

/* As an editor or a package manager saves a file. */
static void replace(struct worker *worker, int number)
{
	write_file(worker, name_of(worker, "new", 0), true);
	must(rename(name_of(worker, "new", 0), file_of(worker, 0)));
	fsync_folder();
}

static void unlink_and_fsync(struct worker *worker, int number)
{
	remove_one(worker, number);
	fsync_folder();
}

static void make_and_remove_folder(struct worker *worker, int number)
{
	must(mkdir(file_of(worker, number), 0755));
	must(rmdir(file_of(worker, number)));
}

static void make_folder(struct worker *worker, int number)
{
	must(mkdir(file_of(worker, number), 0755));
}

static void make_fifo(struct worker *worker, int number)
{
	must(mkfifo(file_of(worker, number), 0644));
}

static void rename_on(struct worker *worker, int number)
{
	must(rename(file_of(worker, number), file_of(worker, number + 1)));
}

static void make_two_folders(struct worker *worker)
{
	for (int side = 0; side < 2; side++) {
		must(mkdir(name_of(worker, "side", side), 0755));
		must(mkdir(text_of("%s/inner", name_of(worker, "side", side)), 0755));
	}
}

static void rename_across(struct worker *worker, int number)
{
	must(renameat2(AT_FDCWD, text_of("%s/inner", name_of(worker, "side", number % 2)), AT_FDCWD,
		       text_of("%s/inner", name_of(worker, "side", 1 - number % 2)),
		       worker->benchmark->mode));
}

static void link_one(struct worker *worker, int number)
{
	must(link(file_of(worker, 0), name_of(worker, "link", number)));
}

static void link_and_fsync(struct worker *worker, int number)
{
	int fd = (int)must(open(file_of(worker, 0), O_RDONLY));

	link_one(worker, number);
	must(fsync(fd));
	close(fd);
}

static void symlink_and_read(struct worker *worker, int number)
{
	char target[PAGE] = { 0 };

	memset(target, 'x', worker->benchmark->bytes);
	must(symlink(target, file_of(worker, number)));
	must_move(readlink(file_of(worker, number), target, sizeof(target)),
		  worker->benchmark->bytes);
}

static void link_temporary_file(struct worker *worker, int number)
{
	int fd = (int)must(open(".", O_WRONLY | O_TMPFILE, 0644));

	if (number % 2)
		must(linkat(AT_FDCWD, text_of("/proc/self/fd/%d", fd), AT_FDCWD,
			    file_of(worker, number), AT_SYMLINK_FOLLOW));
	close(fd);
}

static void make_deep_path(struct worker *worker)
{
	for (int length = 1; length <= (int)strlen(DEEP_PATH); length += 2)
		mkdir(text_of("%.*s", length, DEEP_PATH), 0755);
}

static void look_up_deep(struct worker *worker, int number)
{
	must(access(DEEP_PATH, R_OK));
}

static void look_up_missing(struct worker *worker, int number)
{
	if (!access(file_of(worker, number), F_OK) || errno != ENOENT)
		give_up("access");
}

static void stat_each(struct worker *worker, int number)
{
	struct stat status;

	must(stat(file_of(worker, number), &status));
}

static void stat_one(struct worker *worker, int number)
{
	stat_each(worker, 0);
}

static void open_and_close(struct worker *worker, int number)
{
	close((int)must(open(file_of(worker, 0), O_RDWR)));
}

static void add_long_name(struct worker *worker, int number)
{
	must(link(file_of(worker, 0), name_of(worker, LONG_STEM, number)));
}

static void remove_long_name(struct worker *worker, int number)
{
	must(unlink(name_of(worker, LONG_STEM, number)));
}

static void fill_folder(struct worker *worker)
{
	create_one(worker);
	for (int number = 0; number < LARGE_FOLDER; number++)
		add_long_name(worker, number);
}

static void fill_folder_and_forget(struct worker *worker)
{
	fill_folder(worker);
	drop_caches();
}

static void read_folder(struct worker *worker, int number)
{
	DIR *folder = opendir(".");

	if (!folder)
		give_up("opendir");
	while (readdir(folder))
		;
	closedir(folder);
}

static void create_few(struct worker *worker)
{
	for (int number = 0; number < 4; number++)
		create(worker, number);
}

static void open_by_handle(struct worker *worker, int number)
{
	union {
		struct file_handle handle;
		char room[sizeof(struct file_handle) + MAX_HANDLE_SZ];
	} found = { .handle.handle_bytes = MAX_HANDLE_SZ };
	int mount;

	must(name_to_handle_at(AT_FDCWD, file_of(worker, 0), &found.handle, &mount, 0));
	close((int)must(open_by_handle_at(AT_FDCWD, &found.handle, O_RDONLY)));
}

#define COLD (ON_FILES | IN_GUEST)

const struct benchmark names_benchmarks[] = {
	{ "create", FILES, 128, NULL, create },
	{ "unlink", FILES, 128, create_all, remove_one },
	{ "create-unlink", FILES, 128, NULL, create_and_unlink },
	{ "create-write-100", FILES, 64, NULL, create_and_write, SMALL_FILE_BYTES },
	{ "create-write-16k", FILES, 32, NULL, create_and_write, 4 * PAGE },
	{ "create-fsync", FILES, 24, NULL, create_and_fsync, PAGE },
	{ "unlink-written", FILES, 48, write_all, remove_one, 2 * PAGE },
	{ "unlink-fsync", FILES, 24, create_all, unlink_and_fsync },
	{ "read-small-files", COLD, 48, write_all_and_forget, read_whole, SMALL_FILE_BYTES },
	{ "replace", FILES, 16, NULL, replace, PAGE },
	{ "mkdir", FILES, 64, NULL, make_folder },
	{ "mkdir-rmdir", FILES, 64, NULL, make_and_remove_folder },
	{ "mkfifo", FILES, 64, NULL, make_fifo },
	{ "rename", FILES, 128, create_one, rename_on },
	{ "rename-folder", FILES, 64, make_two_folders, rename_across },
	{ "rename-exchange", FILES, 64, make_two_folders, rename_across, .mode = RENAME_EXCHANGE },
	{ "link", FILES, 128, create_one, link_one },
	{ "link-fsync", FILES, 24, create_one, link_and_fsync },
	{ "symlink", FILES, 64, NULL, symlink_and_read, 20 },
	{ "symlink-long", FILES, 64, NULL, symlink_and_read, 600 },
	{ "tmpfile", FILES, 64, NULL, link_temporary_file },
	{ "lookup-deep", FILES, 512, make_deep_path, look_up_deep },
	{ "lookup-missing", FILES, 256, NULL, look_up_missing },
	{ "stat", FILES, 512, create_one, stat_one },
	{ "stat-cold", COLD, 128, create_all_and_forget, stat_each },
	{ "open-close", FILES, 512, create_one, open_and_close },
	{ "open-by-handle", FILES, 128, create_one, open_by_handle },
	{ "readdir-small", FILES, 128, create_few, read_folder },
	{ "readdir-large", FILES, 4, fill_folder, read_folder },
	{ "readdir-cold", COLD, 1, fill_folder_and_forget, read_folder },
	{ "folder-grow", FILES, LARGE_FOLDER, create_one, add_long_name },
	{ "folder-shrink", FILES, LARGE_FOLDER, fill_folder, remove_long_name },
	{ 0 },
};
