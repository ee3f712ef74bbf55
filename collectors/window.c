// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/window.h"

#include "collectors/fio_result.h"
#include "collectors/proc_text.h"

#include <math.h>

#define SECTOR_BYTES 512
#define NO_IO "no I/O completed in the window"
/* By these a window that is held may be longer than fio says that it ran. */
#define ROUNDING_MS 2
#define TURN_MS 12
#define DRAIN_SHARE 0.05
/* The agent sees the first I/O at most this much after the ramp has begun. */
#define MOST_START_LAG_NS 3e6

/* Fields of /sys/block/X/stat, from 0. */
enum { SECTORS_READ = 2, SECTORS_WRITTEN = 6, SECTORS_DISCARDED = 13 };

void window_capture(const json_t *context, json_t *probes)
{
	capture_files(probes, "disks", json_get_text(context, "disk_stats"));
}

double bytes_of_disks(const char *snapshot)
{
	g_autoptr(json_t) files = split_files(snapshot);
	double sectors = 0;

	JSON_FOR_EACH_KEY(path, files) {
		const char *line = json_get_text(files, path);

		sectors += nth_number(line, SECTORS_READ) + nth_number(line, SECTORS_WRITTEN) +
			   nth_number(line, SECTORS_DISCARDED);
	}
	return sectors * SECTOR_BYTES;
}

static bool counts_whole_machine(const json_t *context)
{
	return streq(json_get_text(context, "disk_stats"), MACHINE_IO_FILE);
}

static double bytes_moved(const json_t *context, const char *snapshot)
{
	if (!counts_whole_machine(context))
		return bytes_of_disks(snapshot);
	return 1024 * (nth_number(after_label(snapshot, "pgpgin"), 0) +
		       nth_number(after_label(snapshot, "pgpgout"), 0));
}

/* The machine's count has reads and writes, and no trims. */
static bool is_uncounted(const json_t *context, const struct fio_result *fio)
{
	if (!json_get_bool(context, "disk_is_uncounted"))
		return false;
	return !counts_whole_machine(context) || (fio && fio->by_direction[FIO_TRIM].parts);
}

static void note_stalls(struct derivation *from, const json_t *reply)
{
	/* Only the evidence of earlier releases has its window in the ramp. */
	double ramp_ns = 1000 * json_get_figure(from->context, "ramp_with_window_us");
	double closed = 0;

	from->stalls_all = json_get_bool(from->context, "counted");
	from->is_held = json_object_get(reply, "held_ns");
	from->woke_ns = json_get_figure(reply, "woke_ns");
	JSON_FOR_EACH_KEY(name, (json_t *)from->probes)
		closed = fmax(closed,
			      json_get_figure(json_object_get(from->probes, name), "after_ns"));
	from->overran = closed - json_get_figure(reply, "began_ns") > ramp_ns - MOST_START_LAG_NS;
}

/*
 * The machine's count has each I/O once for every disk that it passes, as through a target. fio's
 * own rate is near enough to say how many those are.
 */
static double without_repeats(double ios, double seconds, const struct fio_result *fio)
{
	return ios / fmax(round(ios / seconds / fio->all.iops), 1);
}

/*
 * Of the I/Os in flight when its ramp ends, fio counts the bytes but not the number. So its own
 * mean is too large by the depth's share of all I/Os, and serves only where sizes differ.
 */
static double bytes_per_io(const json_t *context, const struct fio_result *fio)
{
	double asked = json_get_figure(context, "block_bytes");

	return asked > 0 ? asked : fio->all.bytes / fio->all.ios;
}

/* A job's clock starts again when it is next run, which other jobs on its CPU put off. */
static void take_held_window(struct derivation *from, const json_t *reply,
			     const struct fio_result *fio)
{
	double ran_ms = 0, window_ms = json_get_figure(reply, "held_ns") / 1e6;

	JSON_FOR_EACH(job, fio->jobs)
		ran_ms = fmax(ran_ms, fio_job_runtime_ms(job));
	from->seconds = window_ms / 1000;
	from->ios = fio->all.ios;
	if (window_ms < ran_ms - ROUNDING_MS ||
	    window_ms > ran_ms + ROUNDING_MS + TURN_MS * (double)(json_array_size(fio->jobs) - 1) +
				DRAIN_SHARE * ran_ms)
		from->no_window = "the window is not the time in which fio counted its I/Os";
	else if (!(from->ios > 0))
		from->no_window = NO_IO;
}

void window_measure(struct derivation *from, const json_t *reply)
{
	g_autoptr(FioResult) fio = result_of_workload(from->measurement);
	const char *before, *after;

	note_stalls(from, reply);
	if (from->is_held && fio) {
		take_held_window(from, reply, fio);
		return;
	}
	from->no_window = snapshots(from, "disks", NO_STATISTICS, &before, &after);
	if (is_uncounted(from->context, fio))
		from->no_window = NO_STATISTICS;
	if (!from->no_window && !fio)
		from->no_window = "fio gave no result";
	if (from->no_window || !fio)
		return;
	from->seconds = probe_seconds(from, "disks");
	/* Bytes, because the block layer splits and merges requests. The page cache hides even
	 * those. */
	if (json_get_bool(from->context, "direct"))
		from->ios =
			(bytes_moved(from->context, after) - bytes_moved(from->context, before)) /
			bytes_per_io(from->context, fio);
	else
		from->ios = fio->all.iops * from->seconds;
	if (counts_whole_machine(from->context))
		from->ios = without_repeats(from->ios, from->seconds, fio);
	if (isnan(bytes_moved(from->context, after)) && json_get_bool(from->context, "direct"))
		from->no_window = UNKNOWN_FORMAT("the disk's stat file");
	else if (!(from->ios > 0 && from->seconds > 0))
		from->no_window = NO_IO;
}
