// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/document.h"

#include "lib/process.h"

static void column_free(void *pointer)
{
	struct column *column = pointer;

	g_free(column->heading);
	g_array_unref(column->tones);
	g_free(column);
}

static void block_free(void *pointer)
{
	struct block *block = pointer;

	g_free(block->text);
	g_free(block->title);
	g_clear_pointer(&block->words, g_ptr_array_unref);
	g_clear_pointer(&block->columns, g_ptr_array_unref);
	g_clear_pointer(&block->rows, g_ptr_array_unref);
	g_free(block);
}

Document *document_new(void)
{
	return g_ptr_array_new_with_free_func(block_free);
}

void document_say(Document *document, const char *format, ...)
{
	struct block *block = g_new0(struct block, 1);
	va_list arguments;

	va_start(arguments, format);
	block->text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_ptr_array_add(document, block);
}

void document_command(Document *document, const char *const *argv)
{
	struct block *block = g_new0(struct block, 1);

	block->text = argv_to_text(argv);
	block->words = strings_new();
	/* A flag stays on one line with its value. */
	while (*argv) {
		bool has_value = matches("--[a-z-]+", *argv) && argv[1] && *argv[1] != '-' &&
				 strlen(argv[1]) < 48;

		strings_take(block->words, argv_to_text(ARGV(*argv, has_value ? argv[1] : NULL)));
		argv += 1 + has_value;
	}
	g_ptr_array_add(document, block);
}

void document_file(Document *document, const char *name, const char *const *lines)
{
	g_autoptr(Strings) argv = strings_of(ARGV("printf", "%s\\n"));
	g_autofree char *path = argv_to_text(ARGV(name));
	struct block *block;

	strings_add_all(argv, lines);
	document_command(document, strings_vector(argv));
	block = document->pdata[document->len - 1];
	strings_add(block->words, ">%s", path);
	g_free(block->text);
	block->text = strings_join(block->words, " ");
}

struct block *document_add(Document *document, enum role role, const char *text)
{
	struct block *block = g_new0(struct block, 1);

	block->text = g_strdup(text);
	block->role = role;
	g_ptr_array_add(document, block);
	return block;
}

void document_make_list(Document *document, guint first)
{
	for (guint i = first; i < document->len; i++)
		((struct block *)document->pdata[i])->role = ROLE_ITEM;
}

void document_gap(Document *document)
{
	if (document->len && !streq(((struct block *)document->pdata[document->len - 1])->text, ""))
		document_say(document, "%s", "");
}

void document_end(Document *document)
{
	if (document->len && streq(((struct block *)document->pdata[document->len - 1])->text, ""))
		g_ptr_array_remove_index(document, document->len - 1);
}

struct block *document_table(Document *document)
{
	struct block *table = g_new0(struct block, 1);

	document_gap(document);
	table->columns = g_ptr_array_new_with_free_func(column_free);
	table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_ptr_array_add(document, table);
	return table;
}

void table_add_column(struct block *table, const char *heading, enum alignment alignment)
{
	struct column *column = g_new(struct column, 1);

	*column = (struct column){ g_strdup(heading), alignment,
				   g_array_new(FALSE, TRUE, sizeof(enum tone)) };
	g_ptr_array_add(table->columns, column);
}

Strings *table_add_row(struct block *table)
{
	Strings *row = strings_new();

	g_ptr_array_add(table->rows, row);
	return row;
}

void table_add_toned(struct block *table, const char *text, enum tone tone)
{
	guint last = table->rows->len - 1;
	Strings *row = table->rows->pdata[last];
	struct column *column = table->columns->pdata[row->len];

	g_array_set_size(column->tones, last + 1);
	g_array_index(column->tones, enum tone, last) = tone;
	strings_add(row, "%s", text);
}

enum tone table_tone(const struct block *table, guint row, guint column)
{
	const struct column *found = table->columns->pdata[column];

	return row < found->tones->len ? g_array_index(found->tones, enum tone, row) : TONE_PLAIN;
}

const char *table_shown_text(const struct block *table, guint row, guint column)
{
	if (column < table->key_count && table_keys_repeat(table, row, 0, table->key_count))
		return "";
	return table_text(table, row, column);
}

const char *table_text(const struct block *table, guint row, guint column)
{
	const Strings *texts = table->rows->pdata[row];

	return column < texts->len ? texts->pdata[column] : "";
}

bool table_column_is_empty(const struct block *table, guint column)
{
	const struct column *found = table->columns->pdata[column];

	if (*found->heading)
		return false;
	for (guint row = 0; row < table->rows->len; row++)
		if (*table_text(table, row, column))
			return false;
	return true;
}

bool table_keys_repeat(const struct block *table, guint row, guint first, guint end)
{
	for (guint column = first; row && column < end; column++)
		if (!streq(table_text(table, row, column), table_text(table, row - 1, column)))
			return false;
	return row;
}
