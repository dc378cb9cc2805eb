package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"okstra/dispatch"
)

// A process is a pid, read through /proc. One that has ended reads as zeros.
type process int

// Places in /proc/PID/stat, counted from the field after the name.
const (
	statParent      = 1
	statChildFaults = 8
	statChildUser   = 13
	statChildSystem = 14

	clockTick = 10 * time.Millisecond
)

func (p process) read(name string) string { return readFile(fmt.Sprintf("/proc/%d/%s", p, name)) }

func (p process) stat(place int) int {
	stat := p.read("stat")
	if fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]); place < len(fields) {
		return number(fields[place])
	}
	return 0
}

// cpu is the time that the process's threads have run, to the nanosecond, and its reaped children, to the tick.
func (p process) cpu() time.Duration {
	total := time.Duration(p.stat(statChildUser)+p.stat(statChildSystem)) * clockTick
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p))
	for _, thread := range threads {
		total += time.Duration(number(readFile(thread)))
	}
	return total
}

// peakMemory is the most bytes that the process has had resident.
func (p process) peakMemory() int { return number(entry(p.read("status"), "VmHWM")) << 10 }

// ownMemory is what is resident and belongs to no file, in bytes.
func (p process) ownMemory() int { return number(entry(p.read("status"), "RssAnon")) << 10 }

// share is the process's proportional set size, in bytes.
func (p process) share() int { return number(entry(p.read("smaps_rollup"), "Pss")) << 10 }

// family returns the session's tmux server or console, and all that descends from it.
func (s *session) family() []process {
	children := map[process][]process{}
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		child := process(number(filepath.Base(folder)))
		parent := process(child.stat(statParent))
		children[parent] = append(children[parent], child)
	}
	family := []process{process(s.shell)}
	if s.stage != onPty {
		family[0] = process(s.server)
	}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
	}
	return family
}

// overhead returns the family without the stand-ins: the console, the lead, the launchers and the tmux server.
func (s *session) overhead() []process {
	return slices.DeleteFunc(s.family(), func(p process) bool { return p.read("comm") == "standin\n" })
}

func (s *session) launchers() []process { return s.running(dispatch.LauncherCommand) }

// running returns the processes that run one of okstra's hidden commands.
func (s *session) running(command string) []process {
	return slices.DeleteFunc(s.overhead(), func(p process) bool {
		argv := strings.Split(p.read("cmdline"), "\x00")
		return len(argv) < 2 || argv[1] != command
	})
}

func readFile(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

// entry returns the value of the first "key: value" line with key.
func entry(content, key string) string {
	for line := range strings.Lines(content) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// number returns the number that s starts with, or 0.
func number(s string) int {
	first, _, _ := strings.Cut(s, " ")
	n, _ := strconv.Atoi(first)
	return n
}
