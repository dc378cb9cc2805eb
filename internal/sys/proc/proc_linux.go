package proc

import (
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"okstra/internal/sys/disk"
)

// The fields of /proc/PID/stat, counted from the one after the program's name.
const (
	statState   = 0
	statParent  = 1
	statSession = 3
	statTimes   = 11 // four: its own and its ended children's, each as the user and in the kernel
	statThreads = 17
	statBorn    = 19
)

// adoptOrphans makes this process the parent of any descendant that loses its own.
func adoptOrphans() bool { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil }

func list() []process {
	entries, _ := os.ReadDir("/proc")
	var all []process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := inspect(pid); ok {
				all = append(all, p)
			}
		}
	}
	return all
}

func statFields(pid int) []string {
	stat := readProc(pid, "stat")
	return strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
}

func processorTime(pid int) (used time.Duration) {
	const tick = 10 * time.Millisecond // USER_HZ is 100 on every architecture that okstra builds for
	if fields := statFields(pid); len(fields) > statBorn {
		for _, field := range fields[statTimes : statTimes+4] {
			ticks, _ := strconv.Atoi(field)
			used += time.Duration(ticks) * tick
		}
	}
	return used
}

func inspect(pid int) (process, bool) {
	fields := statFields(pid)
	if len(fields) <= statBorn {
		return process{}, false
	}
	number := func(field int) int64 {
		n, _ := strconv.ParseInt(fields[field], 10, 64)
		return n
	}
	// A process whose main thread has ended reads as a zombie while its other threads run.
	dead := fields[statState] == "Z" && number(statThreads) <= 1
	return process{ID{pid, number(statBorn)}, int(number(statParent)), int(number(statSession))}, !dead
}

// Args returns the command line of a process.
func (id ID) Args() []string {
	return strings.Split(strings.TrimSuffix(readProc(id.PID, "cmdline"), "\x00"), "\x00")
}

func environ(pid int) []string { return strings.Split(readProc(pid, "environ"), "\x00") }

// readProc returns nothing for a process that has ended or is not ours to read.
func readProc(pid int, name string) string {
	return disk.Text("/proc/" + strconv.Itoa(pid) + "/" + name)
}
