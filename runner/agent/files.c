// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading and putting files, and the kernel log. */
#include "runner/agent/agent.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct text {
	char *bytes;
	size_t length, capacity;
};

static char *make_room(struct text *text, size_t wanted)
{
	if (text->capacity - text->length < wanted) {
		text->capacity = 2 * text->capacity + wanted;
		text->bytes = realloc(text->bytes, text->capacity);
		if (!text->bytes)
			abort();
	}
	return text->bytes + text->length;
}

/* False if reading failed before the end. */
static bool append_fd(struct text *text, int fd)
{
	/* Room for the longest record of /dev/kmsg. */
	const size_t piece = 8192;

	while (text->length < MAX_TEXT_BYTES) {
		ssize_t length = read(fd, make_room(text, piece), piece);

		/* EPIPE: the kernel log has overwritten records that were not read yet. */
		if (length < 0 && errno == EPIPE)
			continue;
		if (length <= 0)
			return !length;
		text->length += length;
	}
	return false;
}

static bool append_file(struct text *text, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool whole = fd >= 0 && append_fd(text, fd);

	if (fd >= 0)
		close(fd);
	return whole;
}

json_t *ascii_string(char *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if ((signed char)bytes[i] <= 0)
			bytes[i] = '?';
	return json_stringn_nocheck(bytes ?: "", length);
}

static json_t *finish_text(struct text *text, bool keep)
{
	json_t *string = keep ? ascii_string(text->bytes, text->length) : NULL;

	free(text->bytes);
	return string;
}

json_t *read_fd(int fd)
{
	struct text text = { 0 };

	append_fd(&text, fd);
	return finish_text(&text, true);
}

json_t *read_file(const char *path)
{
	struct text text = { 0 };

	return finish_text(&text, append_file(&text, path));
}

static void append_headed(struct text *text, const char *start_of_path, const char *name,
			  int name_length)
{
	size_t start = text->length;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s%.*s", start_of_path, name_length, name);
	text->length += sprintf(make_room(text, strlen(path) + 16), "%s==> %s <==\n",
				start && text->bytes[start - 1] != '\n' ? "\n" : "", path);
	/* A thread can end between the listing and the reading. */
	if (!append_file(text, path))
		text->length = start;
}

/* The "{a,b}" of "folders/{a,b}", for which glob() would list the folders once for each name; or
 * "". */
static const char *plain_names_in(const char *pattern)
{
	const char *slash = strrchr(pattern, '/');

	if (!slash || slash[1] != '{' || strcmp(slash + 2 + strcspn(slash + 2, "{}*?["), "}") != 0)
		return "";
	return slash + 1;
}

json_t *read_pattern(const char *pattern)
{
	const char *names = plain_names_in(pattern);
	autofree char *listed = strndup(pattern, strlen(pattern) - strlen(names));
	struct text text = { 0 };
	glob_t found;

	if (!listed || !strpbrk(pattern, "*[{"))
		return read_file(pattern);
	glob(listed, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		if (!*names)
			append_headed(&text, found.gl_pathv[i], "", 0);
		for (const char *at = names; *at == '{' || *at == ',';
		     at += 1 + strcspn(at + 1, ",}"))
			append_headed(&text, found.gl_pathv[i], at + 1, (int)strcspn(at + 1, ",}"));
	}
	globfree(&found);
	return finish_text(&text, text.length);
}

static bool opens(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && !close(fd);
}

/* "path" is read, or with "open_only" just opened. With "wait", until the deadline for it to
 * appear. */
json_t *verb_read(const json_t *request)
{
	const char *path = text_of(request, "path") ?: "";
	int64_t deadline = json_is_true(json_object_get(request, "wait")) ? deadline_of(request) :
									    0;
	bool open_only = json_is_true(json_object_get(request, "open_only"));

	for (;;) {
		json_t *text = NULL;

		if (!open_only)
			text = read_pattern(path);
		else if (opens(path))
			text = json_string("");
		if (text || now_ns() >= deadline || controller_has_gone())
			return json_pack("{so? sI}", "text", text, "now_ns", (json_int_t)now_ns());
		sleep_until(now_ns() + 5 * NS_PER_MS);
	}
}

json_t *verb_put(const json_t *request)
{
	const char *path = text_of(request, "path");
	size_t length = integer_of(request, "bytes");
	FILE *file;
	bool written;

	if (!path || !request_payload())
		return refuse("put needs a path, and its bytes after the request");
	file = fopen(path, json_is_true(json_object_get(request, "append")) ? "ae" : "we");
	written = file && fwrite(request_payload(), 1, length, file) == length;
	if (!file || fclose(file) || !written)
		return refuse("cannot write %s: %s", path, strerror(errno));
	return json_object();
}

/* The kernel's records since the last call, as /dev/kmsg gives them. */
json_t *verb_log(const json_t *request)
{
	static int fd = -1;

	if (fd < 0)
		fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return json_pack("{so?}", "text", fd < 0 ? NULL : read_fd(fd));
}
