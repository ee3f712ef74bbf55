// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/intake/http.h"

#include "lib/file.h"
#include "lib/interrupt.h"
#include "model/cache.h"
#include "model/run.h"
#include "lib/units.h"

#include <curl/curl.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define ATTEMPTS 3
#define MOST_REDIRECTS 5
#define USUAL_PATIENCE_S 30
#define MOST_SECONDS 3600L
#define MOST_WAIT_S 60
#define HEAD_BYTES 512

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

struct transfer {
	FILE *file; /* NULL to keep only the head */
	gint64 max_bytes, bytes;
	char head[HEAD_BYTES + 1];
	char complaint[CURL_ERROR_SIZE];
	CURLcode result;
	long status;
	curl_off_t retry_after_s; /* 0 if the server does not say */
};

static size_t take_bytes(const char *bytes, size_t size, size_t count, void *data)
{
	struct transfer *transfer = data;

	if (transfer->bytes < HEAD_BYTES)
		memcpy(transfer->head + transfer->bytes, bytes,
		       MIN(count, (size_t)(HEAD_BYTES - transfer->bytes)));
	transfer->bytes += (gint64)count;
	if (transfer->bytes > transfer->max_bytes)
		return 0;
	return transfer->file ? fwrite(bytes, 1, count, transfer->file) : count;
}

static int stop_if_interrupted(void *data, curl_off_t total, curl_off_t done, curl_off_t to_send,
			       curl_off_t sent)
{
	return interrupt_signal();
}

static CURL *prepare(const char *url, struct transfer *transfer)
{
	CURL *curl = curl_easy_init();
	gint64 patience_s = 0;

	if (!parse_integer(g_getenv("PATCHBENCH_HTTP_TIMEOUT") ?: "", &patience_s) ||
	    patience_s < 1)
		patience_s = USUAL_PATIENCE_S;
	curl_easy_setopt(curl, CURLOPT_URL, url);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "patchbench/" PATCHBENCH_VERSION);
#if CURL_AT_LEAST_VERSION(7, 85, 0)
	curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
#else
	curl_easy_setopt(curl, CURLOPT_PROTOCOLS, CURLPROTO_HTTP | CURLPROTO_HTTPS);
#endif
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)patience_s);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 100L);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)patience_s);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT, MOST_SECONDS);
	curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)transfer->max_bytes);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->complaint);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
	curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, stop_if_interrupted);
	curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
	return curl;
}

static void perform(CURL *curl, struct transfer *transfer)
{
	transfer->result = curl_easy_perform(curl);
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &transfer->status);
	curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &transfer->retry_after_s);
}

static bool is_web_page(const struct transfer *transfer)
{
	return matches("(?i)(\xef\xbb\xbf)?\\s*<(!doctype html|html|head|body|script|!--).*",
		       transfer->head);
}

static bool may_pass(const struct transfer *transfer)
{
	switch (transfer->result) {
	case CURLE_OK:
		return transfer->status == 429 || transfer->status >= 500;
	case CURLE_COULDNT_CONNECT:
	case CURLE_PARTIAL_FILE:
	case CURLE_OPERATION_TIMEDOUT:
	case CURLE_GOT_NOTHING:
	case CURLE_RECV_ERROR:
		return true;
	default:
		return false;
	}
}

static bool judge(const struct transfer *transfer, GError **error)
{
	if (transfer->result == CURLE_FILESIZE_EXCEEDED || transfer->bytes > transfer->max_bytes)
		return fail_input(error, "larger than the limit of %" G_GINT64_FORMAT " MiB",
				  transfer->max_bytes >> 20);
	if (transfer->result == CURLE_UNSUPPORTED_PROTOCOL)
		return fail_input(
			error,
			"only HTTP and HTTPS are fetched; download it yourself, and give the file");
	if (transfer->result == CURLE_PARTIAL_FILE)
		return fail_broken(error, "the answer was cut off; try again");
	if (transfer->result == CURLE_OPERATION_TIMEDOUT)
		return fail_broken(
			error, "the server stalled; try again, or raise $PATCHBENCH_HTTP_TIMEOUT");
	if (transfer->result)
		return fail_broken(error, "%s",
				   *transfer->complaint ? transfer->complaint :
							  curl_easy_strerror(transfer->result));
	/* 300 is public-inbox's list of near matches. */
	if (transfer->status == 404 || transfer->status == 300)
		return fail_input(error,
				  "the server has no such thing (HTTP %ld); look at the link or "
				  "the message-id",
				  transfer->status);
	if (is_web_page(transfer) && transfer->status < 500 && transfer->status != 429)
		return fail_broken(
			error,
			"the server answered with a web page (HTTP %ld), as a bot filter does; "
			"save the mailbox with a browser or b4, and give that file",
			transfer->status);
	return transfer->status / 100 == 2 ||
	       fail_broken(error, "the server answered HTTP %ld", transfer->status);
}

static bool try_once(const char *url, const char *scratch, struct transfer *transfer,
		     GError **error)
{
	g_autoptr(CURL) curl = prepare(url, transfer);

	transfer->file = fopen(scratch, "we");
	if (!transfer->file)
		return fail_broken(error, "cannot write %s: %s", scratch, g_strerror(errno));
	curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
	curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
	perform(curl, transfer);
	return (!fclose(transfer->file) ||
		fail_broken(error, "cannot write %s: %s", scratch, g_strerror(errno))) &&
	       judge(transfer, error);
}

static bool wait_to_try_again(const struct transfer *transfer, int attempt,
			      struct progress *progress, GError **error)
{
	gint64 asked_s = transfer->retry_after_s;
	g_autofree char *asked = format_duration((double)asked_s);

	if (asked_s > MOST_WAIT_S)
		return fail_broken(
			error,
			"the server is busy (HTTP %ld), and asks for a wait of %s; try again then",
			transfer->status, asked);
	if (asked_s > 0)
		progress_note(progress, "the server asks for a wait of %s", asked);
	/* A date is rounded down to seconds, so wait a little longer. */
	return pause_for(MAX(asked_s, 0) * G_TIME_SPAN_SECOND + attempt * G_TIME_SPAN_SECOND / 2,
			 error);
}

static bool download(const char *url, const char *path, gint64 max_bytes, struct progress *progress,
		     GError **error)
{
	g_autofree char *scratch = g_strdup_printf("%s.%08x", path, g_random_int());

	for (int attempt = 1;; attempt++) {
		struct transfer transfer = { .max_bytes = max_bytes };
		g_autoptr(GError) cause = NULL;

		progress_status(progress, NO_FORECAST, "downloading");
		if (try_once(url, scratch, &transfer, &cause))
			return move_file(scratch, path, error);
		unlink(scratch);
		if (attempt == ATTEMPTS || !may_pass(&transfer)) {
			g_propagate_error(error, g_steal_pointer(&cause));
			return false;
		}
		if (!wait_to_try_again(&transfer, attempt, progress, error))
			return false;
	}
}

/* An address may have a password in it. */
static bool fail_at(const char *url, GError **error)
{
	g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
	g_autofree char *shown = uri ? g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO) :
				       g_strdup(url);

	return fail_within(error, "%s: ", shown);
}

char *http_get(const char *url, gint64 max_bytes, gint64 max_age_us, struct progress *progress,
	       GError **error)
{
	g_autofree char *key = hash_of_text(url);
	g_autofree char *name = first_match("/([\\w][\\w.+-]{0,99})$", url);
	g_autofree char *dir = path_join(cache_dir(), "downloads", key);
	g_autofree char *path = path_join(dir, name ?: "download");
	struct stat copy;

	cache_touch(dir);
	if (!stat(path, &copy) &&
	    g_get_real_time() - copy.st_mtime * G_TIME_SPAN_SECOND < max_age_us)
		return g_steal_pointer(&path);
	if (make_dirs(dir, error) && download(url, path, max_bytes, progress, error))
		return g_steal_pointer(&path);
	rmdir(dir);
	fail_at(url, error);
	return NULL;
}

bool http_post(const char *url, const char *token, const char *body, GError **error)
{
	struct transfer transfer = { .max_bytes = MIB };
	g_autoptr(CURL) curl = prepare(url, &transfer);
	g_autofree char *authorization = g_strconcat("Authorization: Token ", token, NULL);
	struct curl_slist *headers = curl_slist_append(
		curl_slist_append(NULL, "Content-Type: application/json"), authorization);

	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
	perform(curl, &transfer);
	curl_slist_free_all(headers);
	if (!transfer.result && transfer.status / 100 == 3)
		fail_broken(error, "the server redirects, and the token is not sent on; give its "
				   "final address");
	else if (!transfer.result && (transfer.status == 401 || transfer.status == 403))
		fail_broken(error,
			    "the server refuses the token (HTTP %ld); it has to be a maintainer's, "
			    "the delegate's or the submitter's",
			    transfer.status);
	else if (judge(&transfer, error))
		return true;
	return fail_at(url, error);
}
