/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* An NVMe drive of this host that guests get through VFIO. */
#include "runner/machine/machine.h"

struct passthrough;

/* Refuses a drive that is in use, or that this host cannot hand over. It sets the drive's identity.
 */
struct passthrough *passthrough_open(struct machine *machine, GError **error);
/* Takes it from its driver, unless that is done. An agent gives it back if this process is killed.
 */
bool passthrough_take(struct passthrough *passthrough, GError **error);
bool passthrough_give_back(struct passthrough *passthrough, GError **error);
const char *passthrough_model(const struct passthrough *passthrough);
void passthrough_free(struct passthrough *passthrough);

/* What this host lacks for any drive; NULL if nothing. */
char *passthrough_obstacle(void);
