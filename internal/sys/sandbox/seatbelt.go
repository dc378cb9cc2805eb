package sandbox

import (
	"fmt"
	"strings"
)

// seatbeltBase refuses all but what programs need in order to start. It names neither the keychain nor the services that open applications.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.logger" "com.apple.logd"
  "com.apple.system.notification_center" "com.apple.bsd.dirhelper" "com.apple.trustd.agent" "com.apple.FSEvents"))
(allow file-read* (literal "/" "/dev/random" "/dev/urandom"))
(allow file-read* file-write* file-ioctl (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
(allow system-socket)
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

const seatbeltNetwork = `(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd" "com.apple.SystemConfiguration.DNSConfiguration" "com.apple.networkd"))
`

// seatbeltArgs words the rules for macOS's sandbox-exec, where the last that matches decides. Paths are parameters, so none needs quoting.
func seatbeltArgs(all rules, network, keychain bool) (args []string) {
	profile := seatbeltBase
	if network {
		profile += seatbeltNetwork
	}
	if keychain {
		profile += `(allow mach-lookup (global-name "com.apple.SecurityServer" "com.apple.securityd.xpc"))` + "\n"
	}
	words := map[access]string{
		readable: "(allow file-read* file-map-executable @)",
		writable: "(allow file-read* file-map-executable file-write* network-bind network-inbound network-outbound @)",
		frozen:   "(deny file-write* @)",
		hidden:   "(deny file-read-data file-write* network-outbound @)",
	}
	lines := []string{profile}
	for i, r := range all {
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, r.path))
		lines = append(lines, strings.Replace(words[r.access], "@", fmt.Sprintf(`(subpath (param "P%d"))`, i), 1)+"\n")
	}
	return append(args, "-p", strings.Join(lines, ""))
}
