// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/machine.h"

#include "lib/interrupt.h"
#include "runner/kernel/build.h"
#include "runner/kernel/trial.h"
#include "runner/machine/modules.h"
#include "runner/plan/tuning.h"

#define CONSOLE_LINES_QUOTED 15

struct machine *machine_open(const struct machine_spec *spec, bool only_looks,
			     struct progress *progress, GError **error)
{
	g_autoptr(Machine) machine = g_new0(struct machine, 1);

	machine->spec = spec;
	machine->ops = spec->kind->ops;
	machine->progress = progress;
	machine->only_looks = only_looks;
	if (!machine->ops->survey(machine, error)) {
		fail_within(error, "machine '%s': ", spec->name);
		return NULL;
	}
	if (machine_has_own_target(spec)) {
		machine->target = machine_open(spec->target, only_looks, progress, error);
		if (!machine->target)
			return NULL;
		machine->survey.target = &machine->target->survey;
	}
	return g_steal_pointer(&machine);
}

void machine_free(struct machine *machine)
{
	g_clear_pointer(&machine->target, machine_free);
	g_clear_pointer(&machine->state, machine->ops->free_state);
	g_clear_pointer(&machine->kernels, g_ptr_array_unref);
	g_clear_pointer(&machine->builder, builder_free);
	survey_clear(&machine->survey);
	record_free(machine->own_kernel);
	g_free(machine->nic);
	g_free(machine->drive_identity);
	g_free(machine->array_identity);

	g_free(machine);
}

/* What this machine runs for each of the plan's variants. Empty if it is left as it is. */
static Variants *variants_on(const struct machine *machine)
{
	Variants *variants = g_ptr_array_new();

	FOR_EACH(struct variant, variant, machine->plan->variants) {
		const struct variant *here = plan_variant_on(machine->plan, machine->spec, variant);

		if (here)
			g_ptr_array_add(variants, (void *)here);
	}
	return variants;
}

static bool needs_kernels(const struct machine *machine)
{
	g_autoptr(Variants) variants = variants_on(machine);

	FOR_EACH(struct variant, variant, variants)
		if (!machine->spec->keeps_kernel || variant_changes_code(variant))
			return true;
	return false;
}

static bool choose_builder(struct machine *machine, GError **error)
{
	const struct plan *plan = machine->plan;
	struct build_choice choice = { .source = plan->intake.kernel,
				       .compiler = plan->request->cc,
				       .config.path = plan->request->config,
				       .config.has_all_stacks = plan->all_stacks };

	if (!machine->ops->choose_config(machine, &choice.config, error))
		return false;
	machine->builder = builder_new(plan, machine->spec, &choice, machine->progress, error);
	return machine->builder;
}

bool machine_take_plan(struct machine *machine, const struct plan *plan, GError **error)
{
	bool has_build_flags = plan->intake.kernel || plan->request->config || plan->request->cc;
	bool builds_any = false;

	FOR_EACH_SIDE(side, machine) {
		bool builds;

		side->plan = plan;
		builds = needs_kernels(side);
		if (side->ops->check_plan && !side->ops->check_plan(side, builds, error))
			return fail_within(error, "machine '%s': ", side->spec->name);
		if (builds && !choose_builder(side, error))
			return false;
		builds_any |= builds;
	}
	if (has_build_flags && !builds_any)
		return fail_input(
			error,
			"machine '%s' keeps its kernel and no variant changes code, so --kernel, "
			"--config and --cc would do nothing; leave them out",
			machine->spec->name);
	return true;
}

char *machine_drive_identity(const struct machine *machine)
{
	const struct machine_spec *target = machine->spec->target;
	g_autofree char *namespace = NULL;

	FOR_EACH_SIDE(side, machine)
		if (side->drive_identity)
			return hash_of_text(side->drive_identity);
	if (!target || !target->reach.nqn)
		return NULL;
	namespace = g_strdup_printf("%s %d", target->reach.nqn, target->reach.nsid ?: 1);
	return hash_of_text(namespace);
}

bool machine_try_variants(const struct machine *machine, GError **error)
{
	FOR_EACH_SIDE(side, machine) {
		g_autoptr(Variants) variants = variants_on(side);

		if (side->builder && !trial_of_variants(side->builder, variants, error))
			return false;
	}
	return true;
}

static bool build_for(struct machine *side, GError **error)
{
	g_autoptr(Variants) variants = variants_on(side);

	if (!side->builder)
		return true;
	g_clear_pointer(&side->kernels, g_ptr_array_unref);
	side->kernels = builder_build(side->builder, variants, error);
	if (!side->kernels)
		return false;
	return !side->ops->check_kernels || side->ops->check_kernels(side, variants, error) ||
	       fail_within(error, "machine '%s': ", side->spec->name);
}

bool machine_build(struct machine *machine, GError **error)
{
	FOR_EACH_SIDE(side, machine)
		if (!build_for(side, error))
			return false;
	return true;
}

bool machine_prepare(struct machine *machine, const char *const *programs, GError **error)
{
	FOR_EACH_SIDE(side, machine)
		if (side->ops->prepare && !side->ops->prepare(side, programs, error))
			return false;
	return true;
}

bool machine_restore(struct machine *machine, GError **error)
{
	g_autoptr(Strings) troubles = strings_new();
	g_autofree char *text = NULL;

	interrupt_set_aside();
	FOR_EACH_SIDE(side, machine) {
		g_autoptr(GError) cause = NULL;

		if (side->ops->restore && !side->ops->restore(side, &cause))
			strings_add(troubles, "machine '%s' is not as it was: %s", side->spec->name,
				    cause->message);
	}
	text = strings_join(troubles, "\n");
	return !troubles->len || fail_broken(error, "%s", text);
}

bool boot_prove_kernel(const struct boot *boot, GError **error)
{
	g_autofree char *notes = agent_read_hex(boot->agent, "/sys/kernel/notes", error);
	const char *build_id = boot->kernel->facts->build_id;

	if (notes && !strstr(notes, build_id))
		return fail_broken(error,
				   "the kernel that runs does not have the build ID %s; remove "
				   "the folder of %s to build it again",
				   build_id, boot->kernel->image);
	return notes;
}

bool machine_start(struct machine *machine, const struct cell *first, const struct variant *variant,
		   struct boot **started, GError **error)
{
	const struct plan *plan = machine->plan;
	g_autoptr(Ini) tuning = plan_tuning(plan, machine->spec, variant, first, NULL);
	struct boot *boot = g_new(struct boot, 1);
	g_autofree char *arguments = NULL;
	guint index = 0;

	g_ptr_array_find(plan->variants, variant, &index);
	*boot = (struct boot){ .machine = machine,
			       .spec = machine->spec->is_target ? machine->spec : first->machine,
			       .variant = plan_variant_on(plan, machine->spec, variant),
			       .kernel = machine->kernels ? machine->kernels->pdata[index] : NULL,
			       .sent_modules = strings_new(),
			       .loaded_modules = strings_new() };
	*started = boot;
	if (boot->kernel && !machine->spec->keeps_kernel)
		arguments = kernel_arguments(boot, tuning);
	return machine->ops->start(boot, arguments, error);
}

bool boot_is_lost(const struct boot *boot)
{
	return boot->machine->ops->is_lost && boot->machine->ops->is_lost(boot);
}

void boot_stop(struct boot *boot)
{
	if (boot->machine->ops->stop)
		boot->machine->ops->stop(boot);
	g_ptr_array_unref(boot->sent_modules);
	g_ptr_array_unref(boot->loaded_modules);
	g_free(boot);
}

/* A stack trace pushes its own first line out of the last few. A warning may be unrelated. */
static char *trouble_on(const char *console)
{
	char *fatal = first_match("((?:BUG: |kernel BUG at|Oops|int3: |general protection "
				  "fault|Kernel panic(?!.*panic_on_warn))[^\\r\\n]*)",
				  console);

	return fatal ?: first_match("(WARNING: [^\\r\\n]*)", console);
}

void error_quote_console(GError *error, const char *console, const char *advice)
{
	g_autofree char *trouble = trouble_on(console);
	g_autofree char *last = quote_last_lines(console, CONSOLE_LINES_QUOTED);
	GString *message = g_string_new(error->message);

	if (trouble)
		list_append(message, ": ", trouble);
	g_string_append_printf(message, "%s\n  the console's last lines:\n%s", advice,
			       *last ? last : "    (none)");
	g_free(error->message);
	error->message = g_string_free(message, FALSE);
}
