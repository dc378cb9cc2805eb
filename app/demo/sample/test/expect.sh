# expect NAME PATTERN TEXT
failed=0
expect() {
	case "$3" in
	$2) echo "ok    $1" ;;
	*) echo "FAIL  $1: got '$3'" && failed=1 ;;
	esac
}
