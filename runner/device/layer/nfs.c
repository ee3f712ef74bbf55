// SPDX-License-Identifier: GPL-2.0-or-later
/* NFS 4.2 over loopback, to the same kernel's server, which exports the filesystem below. */
#include "runner/device/layer/helpers.h"

#define SERVER "/proc/fs/nfsd"
#define CLIENT "127.0.0.1"
#define DOMAIN "patchbench"
#define FOR_EVER "2147483647"
/* Any port, no subtree check, and the ID 0, which makes it the root of NFSv4. */
#define EXPORT_FLAGS "9218"
#define SHORTEST_GRACE_S "10\n"
#define NOBODY "65534"

static bool write_to(const struct device *device, const char *path, const char *text,
		     GError **error)
{
	return agent_change(device->host.boot->agent, "write", path, text, error);
}

static bool start_server(const struct device *device, GError **error)
{
	g_autofree char *answer = NULL;

	if (!layer_journal(device, SERVER, ARGV("umount", "--no-mtab", "--internal-only", SERVER),
			   json_pack("{ss}", "if_mounted", SERVER), error) ||
	    !layer_run(device,
		       ARGV("mount", "--no-mtab", "--internal-only", "-t", "nfsd", "nfsd", SERVER),
		       error) ||
	    /* Version 3 would need rpcbind. */
	    !write_to(device, SERVER "/versions", "-3 +4\n", error) ||
	    !write_to(device, SERVER "/nfsv4gracetime", SHORTEST_GRACE_S, error) ||
	    !write_to(device, SERVER "/portlist", "tcp 2049\n", error))
		return false;
	answer = agent_change_undone_by(device->host.boot->agent, "write", SERVER "/threads", "2\n",
					json_pack("{ss ss ss}", "action", "write", "path",
						  SERVER "/threads", "value", "0\n"),
					error);
	return answer;
}

/* These are the answers that mountd would give when asked. */
static bool export(const struct device *device, const char *dir, GError **error)
{
	g_autofree char *options = g_strdup_printf(
		DOMAIN " %s " FOR_EVER " " EXPORT_FLAGS " " NOBODY " " NOBODY " 0\n", dir);
	g_autofree char *root = g_strdup_printf(DOMAIN " 1 \\x00000000 " FOR_EVER " %s\n", dir);

	return write_to(device, "/proc/net/rpc/auth.unix.ip/channel",
			"nfsd " CLIENT " " FOR_EVER " " DOMAIN "\n", error) &&
	       write_to(device, "/proc/net/rpc/nfsd.export/channel", options, error) &&
	       write_to(device, "/proc/net/rpc/nfsd.fh/channel", root, error);
}

static bool fit(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		GError **error)
{
	return spec->top.paths == 1 ||
	       fail_device_key(ini, "stack", error,
			       "nfs exports one filesystem; lower count, or join the disks");
}

static bool set_up(struct device *device, const struct layer_spec *layer, GError **error)
{
	const char *path = device->paths->pdata[0];
	g_autofree char *below = g_path_get_dirname(path);
	g_autofree char *dir = NULL;
	g_autofree char *file = NULL;
	g_autofree char *input = NULL;

	if (!start_server(device, error) || !export(device, below, error))
		return false;
	dir = layer_mount(device, "nfs4", "vers=4.2,sec=sys,addr=" CLIENT ",clientaddr=" CLIENT,
			  CLIENT ":/", error);
	if (!dir)
		return false;
	file = path_join(dir, strrchr(path, '/'));
	layer_add_file(device, 0, file);
	input = g_strconcat("if=", file, NULL);
	/* An open waits until the server's grace period is over. */
	return layer_run(device, ARGV("dd", input, "of=/dev/null", "count=0"), error);
}

const struct layer_kind nfs_layer = {
	.name = "nfs",
	.needs = { "CONFIG_NETWORK_FILESYSTEMS=y CONFIG_NFS_FS=m CONFIG_NFS_V4=m CONFIG_NFS_V4_2=y "
		   "CONFIG_NFSD=m CONFIG_NFSD_V4=y",
		   "nfsd nfsv4", "mount umount dd sync", "mount",
		   .older_kconfig = "# only: before 7.0\nCONFIG_NFS_V4_1=y" },
	.takes = OFFER_FILE,
	.gives = OFFER_FILE,
	.typical_path = "/run/patchbench-nfs4-%d/data",
	.wakes_worker = true,
	.only_in_guest = true,
	.fit = fit,
	.set_up = set_up,
	.settle = layer_empty_cache,
};
