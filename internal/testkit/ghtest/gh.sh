#!/bin/sh
# A test double for gh. It keeps its state in files beside itself and reaches no server.
state=$(dirname "$0")
{ printf '%s\0' "$@"; printf '\036'; } >>"$state/calls"

command="$1 $2"
if [ "$command" = "config get" ]; then # it has a login, if an expired one, for that host
	[ -e "$state/expired" ] && [ "$4" = "--host=$(cat "$state/expired")" ] && echo dana
	exit
fi
shift 2
for argument; do
	case $argument in
	--base=*) base=${argument#*=} ;;
	--head=*) head=${argument#*=} ;;
	--title=*) title=${argument#*=} ;;
	--hostname=*) host=${argument#*=} ;;
	--draft) draft=draft ;;
	--method=PATCH) patch=yes ;;
	--field=body=@- | --jq=.body*) ;;
	--body-file=- | --state=open | --state=all | --json=*) ;;
	*) echo "unknown flag: $argument" >&2 && exit 1 ;;
	esac
done

if [ -e "$state/logged-out" ]; then
	echo "To get started with GitHub CLI, please run:  gh auth login" >&2
	[ "$command" = "auth status" ] && exit 1
	exit 4
fi

# number ends up as that of the pull request from head, or the next free one.
number=1
while [ -d "$state/pr/$number" ] && [ "$(cat "$state/pr/$number/head")" != "$head" ]; do
	number=$((number + 1))
done
pr=$state/pr/$number
url=https://github.example/owner/project/pull/$number

case $command in
"auth status") [ ! -e "$state/expired" ] || [ "${host:-$(cat "$state/expired")}" != "$(cat "$state/expired")" ] ;;
"pr list")
	if [ -d "$pr" ]; then
		printf '[{"baseRefName":"%s","number":%d,"url":"%s"}]\n' "$(cat "$pr/base")" "$number" "$url"
	else
		echo '[]'
	fi
	;;
"pr create")
	if [ -e "$state/refusal" ]; then
		cat "$state/refusal" >&2
		exit 1
	fi
	if [ -d "$pr" ]; then
		echo "a pull request for branch \"$head\" already exists: $url" >&2
		exit 1
	fi
	mkdir -p "$pr.new"
	cat >"$pr.new/body"
	printf %s "$base" >"$pr.new/base"
	printf %s "$head" >"$pr.new/head"
	printf %s "$title" >"$pr.new/title"
	printf %s "$draft" >"$pr.new/draft"
	mv "$pr.new" "$pr"
	echo "$url"
	;;
"api repos/owner/project/pulls/"*)
	pr=$state/pr/${command##*/}
	if [ -n "$patch" ]; then
		cat >"$pr/body.new" && mv "$pr/body.new" "$pr/body"
	else
		cat "$pr/body" && echo
	fi
	;;
*) echo "unknown command: $command" >&2 && exit 1 ;;
esac
