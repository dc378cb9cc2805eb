# Runs a clean filter that is told a file's name, and may look at that file. Its folder is the operator's checkout.
# $1 is the filter, which has $okstra_name for the name. No name by which it could load code leads to the content.
filter=$1 name=$okstra_name checkout=$PWD
temp=$(mktemp -d) || exit
trap 'rm -rf "$temp"' EXIT
cat >"$temp/content" || exit

# Some pass over a file that is missing or empty. They get a view of the checkout, in which it is a blank line.
if [ ! -s "./$name" ]; then
	from=$checkout to=$temp/view rest=$name
	while :; do
		part=${rest%%/*}
		mkdir "$to" || exit
		ln -s "$from"/* "$from"/.[!.]* "$to" 2>/dev/null
		from=$from/$part to=$to/$part
		rm -f "$to"
		[ "$part" = "$rest" ] && break
		rest=${rest#*/}
	done
	echo >"$to" && cd "$temp/view" || exit
fi
cat "$temp/content" | {
	sh -c "$filter" >"$temp/cleaned"
	status=$?
	cat >"$temp/unread"
	exit $status
}
status=$?
if ! cmp -s "$temp/content" "$temp/unread"; then
	cat "$temp/cleaned" && exit $status
	exit
fi

# It left its input alone, so it reads the file: give it a copy that has no neighbours.
copy=$temp/copy/$name
cd "$checkout" && mkdir -p "${copy%/*}" && cp "$temp/content" "$copy" && okstra_name=$copy sh -c "$filter" <"$temp/content"
