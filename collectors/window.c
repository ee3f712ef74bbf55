// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/window.h"

#include "collectors/fio_result.h"
#include "collectors/proc_text.h"

#include <math.h>

#define SECTOR_BYTES 512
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
	double ramp_ns = 1000 * json_get_figure(from->context, "ramp_with_window_us");
	double closed = 0;

	from->stalls_all = !isnan(ramp_ns);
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

void window_measure(struct derivation *from, const json_t *reply)
{
	g_autoptr(FioResult) fio = result_of_workload(from->measurement);
	const char *before, *after;

	note_stalls(from, reply);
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
		from->no_window = "no I/O completed in the window";
}
