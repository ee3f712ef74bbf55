# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Commands and flags come from --help, so this cannot fall behind.

_patchbench_names() {
	local shipped path
	shipped=$(dirname "$(readlink -f "$(command -v "${COMP_WORDS[0]}")")")
	for path in {.,"$shipped/..","$shipped/../share/patchbench"}/"$1"/*; do
		[[ -e $path ]] && basename "$path" .ini
	done | grep -x '[[:alnum:]_.+-]*' | sort -u
}

_patchbench() {
	local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} choices=
	if ((COMP_CWORD == 1)); then
		choices=$("${COMP_WORDS[0]}" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
	else
		case ${COMP_WORDS[COMP_CWORD - 1]}:$word in
		--machine:*) choices=$(_patchbench_names configs/machines) ;;
		--experiment:*) choices="auto $(_patchbench_names configs/experiments)" ;;
		--format:*) choices='mail markdown html csv json github gitlab' ;;
		--layout:*) choices='side stacked pattern columns summary brief' ;;
		*:-*) choices=$("${COMP_WORDS[0]}" "$command" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\).*/\1/p') ;;
		*) [[ $command =~ ^(run|explain|build|shell)$ ]] && choices="baseline $(_patchbench_names patches)" ;;
		esac
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _patchbench patchbench
