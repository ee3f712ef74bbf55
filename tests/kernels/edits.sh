# shellcheck shell=sh
# shellcheck disable=SC2016,SC2154
# Patches that are made to the files in the folder "linux", and the kernel on which they run.

# One kernel has every stack, and is the baseline of a search.
runs() {
	status=$1
	shift
	exits "$status" run --kernel "$source" --set experiment.all_stacks=yes "$@"
}

# changed FILE AWK-OPTIONS...: the patch that awk makes of the file.
changed() {
	file=$1
	shift
	awk "$@" "linux/$file" | diff -u --label "a/$file" --label "b/$file" "linux/$file" -
	test $? = 1
}

# with_statement FILE FUNCTION CODE: as a declaration, since those have to come first.
with_statement() {
	changed "$1" -v name="$2" -v code="$3" '{ print } $0 ~ "^([a-zA-Z_].* )?" name "\\(" && !/;$/ { found = 1 }
		found && /^\{/ { print "\tint slower __maybe_unused = ({ " code "; 0; });"; found = 0 }'
}

with_nops() {
	with_statement "$1" "$2" "asm volatile(\".rept $3; nop; .endr\")"
}

with_shared_atomic() {
	with_statement "$1" "$2" "static atomic_t calls; atomic_inc(&calls)"
}

# with_attribute FILE FUNCTION ATTRIBUTE: of a static function, in place of any "inline".
with_attribute() {
	changed "$1" -v name="$2" -v attribute="$3" '$0 ~ "^static .*[ *]" name "\\(" && !/;$/ { sub(/^static (inline )?/, "static " attribute " ") } { print }'
}

# with_last_line FILE LINE: at the end, so that no __LINE__ changes.
with_last_line() {
	changed "$1" -v line="$2" '{ print } END { print line }'
}

# unpack FILE...: from $source.
unpack() {
	# shellcheck disable=SC2046
	rm -rf linux && mkdir linux && tar -xf "$source" -C linux --strip-components 1 --wildcards $(printf '*/%s\n' "$@" | sort -u)
}
