/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The first record in text from /dev/kmsg that tells of an error, a timeout or a reset; or NULL. */
char *kernel_log_trouble(const char *log);
