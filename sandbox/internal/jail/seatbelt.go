package jail

import (
	"fmt"
	"strings"
)

// seatbeltBase denies all but what it takes to start programs. Loopback is the
// host's own on macOS, so it stays shut with the rest of the network.
const seatbeltBase = `(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.version" "kern.hostname" "kern.argmax" "kern.maxfilesperproc" "kern.usrstack64"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow ipc-posix-sem)
(allow file-read* (literal "/" "/dev/random" "/dev/urandom" "/dev/zero")
  (subpath "/System/Library" "/System/Volumes/Preboot/Cryptexes" "/Library/Apple" "/Library/Developer/CommandLineTools"
    "/Applications/Xcode.app" "/private/var/select" "/private/var/db/timezone"))
(allow file-read-metadata (literal "/etc" "/tmp" "/var"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
`

// Seatbelt returns the sandbox-exec profile for mounts, with scratch as the
// only folder that is thrown away. Paths are passed as parameters, so none is ever read as profile text.
func Seatbelt(mounts []Mount, scratch string) (profile string, parameters []string) {
	var allowed, denied strings.Builder
	rule := func(to *strings.Builder, format, path string) {
		name := fmt.Sprintf("P%d", len(parameters))
		parameters = append(parameters, name+"="+path)
		fmt.Fprintf(to, format+"\n", fmt.Sprintf("(param %q)", name))
	}
	const ancestors = " (allow file-read-metadata (path-ancestors %[1]s))"
	rule(&allowed, "(allow file-read* file-write* (subpath %s))"+ancestors, scratch)
	for _, m := range mounts {
		switch {
		case m.Kind == ReadOnly || m.Kind == Layered:
			rule(&allowed, "(allow file-read* (subpath %s))"+ancestors, m.From)
		case m.Kind == Writable:
			rule(&allowed, "(allow file-read* file-write* (subpath %s))"+ancestors, m.From)
		case m.Kind == Link:
			rule(&allowed, "(allow file-read-metadata (literal %s))"+ancestors, m.To)
		case m.Kind != Project && m.From != "":
			rule(&denied, "(deny file-read* file-write* process-exec (subpath %s))", m.From)
		}
	}
	// The last rule that matches wins.
	return seatbeltBase + allowed.String() + denied.String(), parameters
}
