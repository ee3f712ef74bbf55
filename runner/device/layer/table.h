/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Every kind of layer, as NAME for the NAME_layer in NAME.c, or in the file of its family. */
#define FOR_EACH_LAYER_KIND(X) \
	X(loop) \
	X(raid0) \
	X(raid1) \
	X(raid10) \
	X(raid5) \
	X(raid6) \
	X(dm_linear) \
	X(dm_stripe) \
	X(dm_crypt) \
	X(dm_thin) \
	X(ext4) \
	X(xfs) \
	X(btrfs) \
	X(f2fs) \
	X(tmpfs) \
	X(overlayfs) \
	X(nfs) \
	X(fuse) \
	X(cgroup)
