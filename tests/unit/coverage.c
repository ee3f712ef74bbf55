// SPDX-License-Identifier: GPL-2.0-or-later
/* From a patch to each line's state. A small program stands for the kernel, and is stepped through.
 */
#include "tests/unit/unit.h"

#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "lib/file.h"
#include "model/coverage.h"
#include "runner/coverage/error_paths.h"
#include "runner/coverage/watch.h"

#define FILE_NAME "block/a.c"

/* It calls entry() with 1, 2 and 3. */
#define REST \
	"volatile int sink;\nint entry(int);\nvoid slow(int x) { sink = x; }\nvoid other(int x) " \
	"{ sink = -x; }\n" \
	"int fail(int x) { return sink - sink; }\n" \
	"void _start(void) { entry(1); entry(2); entry(3); asm(\"mov $60, %eax; xor %edi, %edi; " \
	"syscall\"); }\n"

static const char baseline_text[] =
	"#define EINVAL 22\n"
	"#define EAGAIN 11\n"
	"#define IS_ENABLED(x) 0\n"
	"#define LIMIT 1000\n"
	"#define RARE_LIMIT 7\n"
	"#define NOTE(x) do { other(x); } while (0)\n"
	"void slow(int), other(int);\n"
	"int fail(int);\n"
	"#define OUTER_LIMIT (RARE_LIMIT + 1)\n"
	"#define QUEUES 4\n"
	"#define UNBUILT_LIMIT 5\n"
	"int queues = QUEUES;\n"
	"static inline int unused(int x)\n{\n\treturn x + 1;\n}\n"
	"static inline int heavy(int x)\n{\n\tslow(x);\n\treturn fail(x);\n}\n"
	"int others(int x)\n{\n\tstatic const int sizes[] = { 1, 20, 300, 4000 };\n"
	"#ifdef CONFIG_Y\n\tslow(UNBUILT_LIMIT);\n#endif\n\treturn heavy(sizes[x] + queues);\n}\n"
	"int depth = 64;\n"
	"int unread = 1;\n"
	"static inline int twice(int x)\n{\n\treturn 2 * x;\n}\n"
	"__attribute__((section(\".init.text\"))) void start(void)\n{\n\tother(1);\n}\n"
	"void rare(int x)\n{\n\tother(x + OUTER_LIMIT);\n}\n"
	"static __attribute__((noinline)) void noting(int "
	"x)\n{\n\tNOTE(x);\n\tother(__LINE__);\n}\n"
	"int entry(int x)\n{\n"
	"\tint err = fail(x);\n\n"
	"\tif (err) {\n\t\tother(4);\n\t\treturn err;\n\t}\n"
	"\tother(twice(x) + depth);\n"
	"\tif (x > 100)\n\t\tother(5);\n"
	"\tnoting(x);\n"
	"\tother(x * LIMIT);\n"
	"\treturn 0;\n}\n";

static void run(const char *dir, const char *input, const char *const *argv)
{
	g_auto(Process) process = { .argv = argv, .dir = dir, .input = input };
	g_autoptr(GError) error = NULL;

	process_check(&process, &error);
	g_assert_no_error(error);
}

static void put(const char *dir, const char *name, const char *text)
{
	g_autofree char *path = path_join(dir, name);

	g_assert_true(write_file(path, text, -1, NULL));
}

/* Lays out what the cache keeps of a kernel. */
static struct kernel *build(const char *text)
{
	g_autofree char *identity = hash_of_text(text);
	g_autofree char *dir = kernel_dir(identity);
	g_autofree char *mapping = g_strdup_printf("-fdebug-prefix-map=%s/source=/linux", dir);
	g_autofree char *source = path_join(dir, "source", FILE_NAME);
	g_autofree char *program = path_join(dir, KERNEL_IMAGE);
	g_autofree char *symbols = NULL;
	g_autoptr(GString) map = NULL;

	put(dir, "source/" FILE_NAME, text);
	put(dir, "objects/block/a.o", "");
	put(dir, "objects.list", "block/a.o vmlinux\n");
	put(dir, KERNEL_FACTS, "{\"release\": \"1\", \"build_id\": \"1\"}");
	run(dir, NULL,
	    ARGV("gcc", "-O2", "-g1", "-gstatement-frontiers", "-fno-pic",
		 "-fno-asynchronous-unwind-tables", mapping, "-c", source, "-o",
		 "objects/block/a.o"));
	run(dir, REST,
	    ARGV("gcc", "-O2", "-static", "-nostdlib", "objects/block/a.o", "-xc", "-", "-o",
		 KERNEL_IMAGE));
	symbols = process_output(ARGV("nm", "-n", program), NULL);
	map = g_string_new(symbols);
	g_string_replace(map, "0000000000", "ffffffff00", 0);
	put(dir, KERNEL_SYMBOLS, map->str);
	return kernel_open(identity);
}

static guint32 length_of(pid_t child, guint32 address, guint32 next)
{
	long code = ptrace(PTRACE_PEEKTEXT, child, (long)address, NULL);

	if ((code & 0xfe) == 0xe8)
		return 5;
	if ((code & 0xf0ff) == 0x800f)
		return 6;
	if ((code & 0xf0) == 0x70 || (code & 0xff) == 0xeb)
		return 2;
	return (code & 0xff) == 0xc3 ? 1 : next - address;
}

/* Each instruction is a block. */
static Blocks *step_through(const struct kernel *kernel)
{
	g_autoptr(Blocks) blocks = blocks_new();
	g_autofree char *text = NULL;
	pid_t child = fork();
	guint32 last = 0;
	int status;

	if (!child) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execl(kernel->image, kernel->image, NULL);
		_exit(1);
	}
	while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
		struct user_regs_struct registers;

		ptrace(PTRACE_GETREGS, child, NULL, &registers);
		if (last)
			blocks_add(blocks, "vmlinux",
				   (struct code_block){
					   last, last + length_of(child, last, registers.rip) - 1,
					   1 });
		last = registers.rip;
		ptrace(PTRACE_SINGLESTEP, child, NULL, NULL);
	}
	g_assert_cmpint(status, ==, 0);
	text = blocks_to_text(blocks);
	return blocks_parse(text);
}

static void note_runs(int *parts, const struct watch *watch, enum side_name side,
		      const struct kernel *kernel)
{
	g_autoptr(Blocks) blocks = step_through(kernel);
	g_autoptr(GArray) runs = watch_runs(watch, side, blocks);

	for (guint i = 0; i < runs->len; i++)
		parts[g_array_index(runs, struct line_runs, i).line]++;
}

static char *describe(const struct watch *watch, const struct built_variant sides[SIDES])
{
	g_autofree int *parts = g_new0(int, watch->lines->len);
	GString *states = g_string_new(watch->has_same_code ? "no boot:" : NULL);

	for (int side = 0; side < SIDES; side++)
		note_runs(parts, watch, side, sides[side].kernel);
	for (guint i = 0; i < watch->lines->len; i++) {
		const struct diff_line *line =
			((struct watched_line *)watch->lines->pdata[i])->facts;

		if (line->state)
			g_string_append_printf(
				states, "%s%c%s", states->len ? " " : "",
				line->is_removed ? '-' : '+',
				line->parts && parts[i] == line->parts ? LINE_RAN : line->state);
	}
	FOR_EACH(struct function_facts, function, watch->with_lines)
		g_string_append_printf(states, " %s()", function->name);
	return g_string_free(states, FALSE);
}

static char *states_after(const char *old, const char *new, const struct kernel *baseline)
{
	g_autoptr(GString) text = g_string_new(baseline_text);
	struct variant plain = { .patches = g_ptr_array_new() };
	struct variant patched = { .patches = g_ptr_array_new_with_free_func(patch_free) };
	struct source source = { .identity = (char *)"source" };
	struct built_variant sides[] = { { &plain, &source, baseline }, { &patched, &source } };
	g_autoptr(Watch) watch = NULL;
	char *states;

	g_assert_cmpuint(g_string_replace(text, old, new, 0), ==, 1);
	g_ptr_array_add(patched.patches, patch_new(g_strdup("a.patch"),
						   g_strdup("--- a/" FILE_NAME "\n+++ b/" FILE_NAME
							    "\n@@ -1 +1 @@\n-a\n+b\n")));
	sides[VARIANT_SIDE].kernel = build(text->str);
	watch = watch_new(sides, NULL);
	g_assert_cmpstr(watch->no_lines, ==, NULL);
	states = describe(watch, sides);
	kernel_free((void *)sides[VARIANT_SIDE].kernel);
	g_ptr_array_unref(plain.patches);
	g_ptr_array_unref(patched.patches);
	return states;
}

static void test_states(void)
{
	const char *const cases[][3] = {
		{ "\tnoting(x);\n", "\tslow(x);\n\tnoting(x);\n", "+ran entry()" },
		{ "\tnoting(x);\n", "\tif (x > 50)\n\t\tslow(x);\n\tnoting(x);\n",
		  "+ran +not run entry()" },
		{ "\tnoting(x);\n", "\tif (x > 50) slow(x);\n\tnoting(x);\n", "+not run entry()" },
		{ "\tnoting(x);\n", "\tif (x > 50 && fail(x))\n\t\treturn -EINVAL;\n\tnoting(x);\n",
		  "+not run +cold entry()" },
		{ "\tnoting(x);\n", "\tif (x & 1)\n\t\treturn -EAGAIN;\n\tnoting(x);\n",
		  "+ran +ran entry()" },
		{ "\tnoting(x);\n", "\tif (x == 9)\n\t\treturn -EAGAIN;\n\tnoting(x);\n",
		  "+ran +not run entry()" },
		{ "\tnoting(x);\n", "\tif (x & 1)\n\t\tgoto out;\n\tnoting(x);\nout:\n",
		  "+ran +ran +same code entry()" },
		{ "\tnoting(x);\n", "\tif (x == 9)\n\t\tgoto out;\n\tnoting(x);\nout:\n",
		  "+ran +not run +same code entry()" },
		{ "\tnoting(x);\n", "\tif (IS_ENABLED(CONFIG_X))\n\t\tslow(x);\n\tnoting(x);\n",
		  "no boot: +same code +not built" },
		{ "\tnoting(x);\n", "#ifdef CONFIG_X\n\tslow(x);\n#endif\n\tnoting(x);\n",
		  "no boot: +same code +not built +same code" },
		{ "\tother(x * LIMIT);\n", "", "-ran entry()" },
		{ "other(5)", "slow(5)", "-not run +not run entry()" },
		{ "other(4)", "fail(4)", "-cold +cold entry()" },
		{ "other(1)", "slow(1)", "-cold +cold start()" },
		{ "2 * x", "3 * x", "-ran +ran entry()" },
		{ "int fail(int);\n", "int fail(int);\n/*\n * All lines below move.\n */\n",
		  "no boot: +same code +same code +same code" },
		{ "other(x * LIMIT);", "other(x *\n\t      LIMIT); /* why */",
		  "no boot: -same code +same code +same code" },
		{ "x * LIMIT", "LIMIT * x", "no boot: -same code +same code" },
		{ "\tnoting(x);\n", "\tif (x > 50) goto out;\n\tnoting(x);\nout:\n",
		  "+not run +same code entry()" },
		{ "\tnoting(x);\n", "\tif (x & 1) goto out;\n\tnoting(x);\nout:\n",
		  "+ran +same code entry()" },
		{ "\tnoting(x);\n",
		  "\tif (x & 3) {\n\t\tslow(x);\n\t\tif (x & 4)\n\t\t\tgoto "
		  "out;\n\t}\n\tnoting(x);\nout:\n",
		  "+ran +ran +ran +not run +same code +same code entry()" },
		{ "\tnoting(x);\n",
		  "\tif (x & 4)\n\t\tgoto out;\n\telse\n\t\tslow(x);\n\tnoting(x);\nout:\n",
		  "+ran +not run +same code +ran +same code entry()" },
		{ "\tnoting(x);\n", "\tif (x & 4 && heavy(x))\n\t\treturn -EINVAL;\n\tnoting(x);\n",
		  "+not run +cold entry()" },
		{ "\tnoting(x);\n",
		  "\tif (x & 1)\n\t\tgoto out;\n\telse\n\t\tslow(x);\n\tnoting(x);\nout:\n",
		  "+ran +ran +same code +ran +same code entry()" },
		{ "\tnoting(x);\n", "\tif (x & 1 && heavy(x))\n\t\treturn -EINVAL;\n\tnoting(x);\n",
		  "+ran +cold entry()" },
		{ "\tnoting(x);\n", "\tif (x > 50)\n\t\tx = 1;\n\tnoting(x);\n",
		  "+ran +not run entry()" },
		{ "\tnoting(x);\n",
		  "\tif (x > 50 &&\n\t    *(volatile int *)&depth > 7)\n\t\treturn "
		  "-EINVAL;\n\tnoting(x);\n",
		  "+ran +not run +cold entry()" },
		{ "\tnoting(x);\n",
		  "\tswitch (x) {\n\tcase 1:\n\t\tslow(1);\n\t\tbreak;\n\tcase "
		  "90:\n\t\tfail(2);\n\t}\n\tnoting(x);\n",
		  "+ran +ran +ran +ran +not run +not run +same code entry()" },
		{ "QUEUES 4", "QUEUES 1", "-not run +not run others()" },
		{ "4000", "4", "-not run +not run others()" },
		{ "UNBUILT_LIMIT 5", "UNBUILT_LIMIT 6", "no boot: -not built +not built" },
		{ "#ifdef CONFIG_Y", "#ifndef CONFIG_Y", "-not run +not run" },
		{ "static inline int unused(int x)\n{\n\treturn x + 1;\n}\n", "",
		  "no boot: -same code -same code -same code -same code" },
		{ "\treturn 0;\n", "out:\n\treturn x;\n", "-ran +same code +ran entry()" },
		{ "LIMIT 1000", "LIMIT 1001", "-ran +ran entry()" },
		{ "RARE_LIMIT 7", "RARE_LIMIT 8", "-not run +not run rare()" },
		{ "do { other(x); }", "do { other(x); if (x > 50) slow(x); }",
		  "-ran +not run noting()" },
		{ "depth = 64", "depth = 1", "-ran +ran entry()" },
		{ "unread = 1", "unread = 2", "-not run +not run" },
		{ "void rare(", "void dead(void)\n{\n\tslow(1);\n}\nvoid rare(",
		  "+not run +same code +not run +same code dead()" },
	};
	struct kernel *baseline = build(baseline_text);

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *states = states_after(cases[i][0], cases[i][1], baseline);

		if (!streq(states, cases[i][2]))
			g_test_fail_printf("'%s' gives '%s', and not '%s'", cases[i][1], states,
					   cases[i][2]);
		g_test_message("%zu: %s", i, states);
	}
	kernel_free(baseline);
}

static void test_error_paths(void)
{
	static const struct {
		const char *body;
		bool is_cold;
	} cases[] = {
		{ "if (err) { here(); return err; }", true },
		{ "if (unlikely(ret < 0)) { here(); goto out; }", true },
		{ "if (IS_ERR(p)) { if (a) here(); return PTR_ERR(p); }", true },
		{ "p = kzalloc(n, GFP_KERNEL); if (!p) { here(); return NULL; }", true },
		{ "if (WARN_ON_ONCE(a > f(b))) here();", true },
		{ "if (a > b) { here(); return -EINVAL; }", true },
		{ "if (a > b) { here(); ret = -EIO; goto out; }", true },
		{ "if (err) goto fail; return 0; fail: here(); return err;", true },
		{ "if (err) goto a; if (ret < 0) goto b; return 0; b: g(); a: here(); return err;",
		  true },
		{ "if (unlikely(size > LARGE)) here();", false },
		{ "if (err) here();", false },
		{ "if (err) goto out; if (ret) return ret; out: here(); return 0;", false },
		{ "if (ret) { here(); goto done; }", false },
		{ "if (ret) { here(); return ret < 0 ? ret : 0; }", false },
		{ "if (ret) { here(); ret = g(); return ret; }", false },
		{ "if (!p) { here(); return NULL; }", false },
		{ "p = alloc_page(GFP_NOWAIT); if (!p) { here(); return NULL; }", false },
		{ "if (ret) { here(); goto retry; }", false },
		{ "if (ret == -EAGAIN) { here(); return ret; }", false },
		{ "if (ret > 0) { here(); return ret; }", false },
		{ "bool ret; if (ret) { here(); return ret; }", false },
		{ "if (a) { here(); return -ENOSPC; }", false },
		{ "here(); if (a) return 0; return -EINVAL;", false },
		{ "if (a) { here(); } return -EINVAL;", false },
		{ "if (err) return err; else here();", false },
		{ "if (err) goto out; g(); out: here(); return err;", false },
		{ "if (err) goto out; if (done) goto out; return 0; out: here(); return err;",
		  false },
		{ "if (WARN_ON(a) || large(b)) here();", false },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *text = g_strdup_printf("int f(void)\n{\n%s\n}\n", cases[i].body);
		g_autoptr(CText) c_text = c_text_read(text);
		int found = 0;

		FOR_EACH(struct statement, statement, c_text->statements) {
			if (!streq(statement->text, "here();"))
				continue;
			found++;
			if (statement_only_handles_error(statement) != cases[i].is_cold)
				g_test_fail_printf("%s", cases[i].body);
		}
		g_assert_cmpint(found, ==, 1);
	}
}

/* Whatever the text, each statement lies within it, and none leads the judging astray. */
static void test_any_text(void)
{
	static const char *const pieces[] = {
		"{",	   "}",	 "\n}",		 "(",	     ")",
		";",	   "\n", "if (err)",	 "else ",    "do ",
		"goto a;", "a:", "return -EIO;", "#if X\n",  "#define A \\\n",
		"/*",	   "*/", "//",		 "\"",	     "'",
		"\\",	   "=",	 "f()",		 "struct s "
	};
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

	for (int trial = 0; trial < 10 * TRIALS; trial++) {
		g_autoptr(GString) text = g_string_new(trial % 2 ? "int f(void)\n{" : "");
		g_autoptr(CText) c_text = NULL;

		for (int left = g_rand_int_range(random, 0, 30); left; left--)
			g_string_append(text,
					pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
		c_text = c_text_read(text->str);
		FOR_EACH(struct statement, statement, c_text->statements) {
			g_assert_cmpint(statement->first_line, >=, 1);
			g_assert_cmpint(statement->first_line, <=, statement->last_line);
			g_assert_cmpint(statement->last_line, <=, c_text->code->len);
			statement_only_handles_error(statement);
			g_free(statement_subject(statement));
		}
	}
}

static void test_blocks(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
	g_autoptr(Blocks) added = blocks_new();
	g_autoptr(Blocks) read = NULL;
	g_autofree char *text = NULL;
	guint64 runs[TRIALS + 50] = { 0 };

	for (int i = 0; i < TRIALS; i++) {
		guint32 place = g_rand_int_range(random, 0, TRIALS);
		struct code_block block = { place, place + g_rand_int_range(random, 0, 50),
					    g_rand_int(random) };

		blocks_add(added, i % 3 ? "xfs" : "other", block);
		for (guint32 at = block.place; i % 3 && at <= block.last; at++)
			runs[at] += block.runs;
	}
	text = blocks_to_text(added);
	read = blocks_parse(text);
	for (guint32 at = 0; at < G_N_ELEMENTS(runs); at++)
		g_assert_cmpuint(blocks_runs_at(read, "xfs", at), ==, runs[at]);
}

int main(int argc, char **argv)
{
	g_autofree char *cache = make_scratch_dir(NULL);
	int status;

	g_setenv("PATCHBENCH_CACHE", cache, TRUE);
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/coverage/error-paths", test_error_paths);
	g_test_add_func("/coverage/any-text", test_any_text);
	g_test_add_func("/coverage/blocks", test_blocks);
	g_test_add_func("/coverage/states", test_states);
	status = g_test_run();
	remove_tree(cache);
	return status;
}
