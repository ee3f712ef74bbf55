/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * Which variant starts at @position (from 0) of @round (from 1). Over @count rounds each variant
 * takes each position once, so that drift favours none; over twice that many, each also follows
 * each other equally often (a Williams design).
 */
int order_variant_at(int count, int round, int position);
