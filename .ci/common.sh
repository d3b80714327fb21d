# Sourced by .ci/run and .ci/bench, from the root of the repository.

failures=()

# step NAME COMMAND... runs one check. A failure is noted, and the next check still runs.
step() {
	local name=$1 start=$SECONDS outcome=ok
	shift
	echo "=== $name"
	if ! "$@"; then
		outcome=FAILED
		failures+=("$name")
	fi
	echo "=== $name: $outcome, $((SECONDS - start)) s"
}

# finish exits, with 1 if a step failed.
finish() {
	if ((${#failures[@]})); then
		printf 'FAILED: %s\n' "${failures[@]}"
		exit 1
	fi
	echo "All steps passed in $SECONDS s"
	exit 0
}

# outside_tools puts the programs of packages.txt on PATH. HINGE_TOOLS may name an
# environment that has them; otherwise micromamba installs them, once for each list.
outside_tools() {
	local prefix=${HINGE_TOOLS:-}
	if [[ -z $prefix ]]; then
		prefix=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/hinge/tools-$(git hash-object .ci/packages.txt | cut -c1-12)
		if [[ ! -e $prefix/complete ]]; then
			if ! command -v micromamba >/dev/null; then
				echo "Install micromamba, or set HINGE_TOOLS to an environment with the packages of .ci/packages.txt" >&2
				return 1
			fi
			rm -rf "$prefix"
			xargs micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge <.ci/packages.txt || return
			touch "$prefix/complete"
		fi
	fi
	PATH=$prefix/bin:$PATH
}

# debian_tools installs the cross-compiler and the emulator for Cortex-M, the emulator for arm64 and a browser.
debian_tools() {
	device_tools && arm_emulator && browser
}

arm_emulator() {
	command -v qemu-aarch64 >/dev/null || debian_packages qemu-user
}

# browser installs Debian's chromium, unless one is on PATH or in CHROMIUM.
browser() {
	[[ -n ${CHROMIUM:-} ]] || command -v chromium >/dev/null || debian_packages chromium fonts-liberation
}

# device_tools installs Debian's cross-compiler and emulator for Cortex-M, unless they are there.
device_tools() {
	if command -v arm-none-eabi-gcc >/dev/null && /usr/bin/python3 -c 'import unicorn' 2>/dev/null; then
		return
	fi
	debian_packages gcc-arm-none-eabi python3-unicorn
}

# debian_packages NAME... installs them.
debian_packages() {
	local as_root=()
	((EUID == 0)) || as_root=(sudo)
	"${as_root[@]}" apt-get update -qq &&
		"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
			apt-get install -y -qq --no-install-recommends "$@"
}
