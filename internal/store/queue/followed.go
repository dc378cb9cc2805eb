package queue

import (
	"encoding/json"
	"os"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// A Followed is a task whose pull requests are to have a follower, also after a reboot.
type Followed struct {
	ID
	Environment Environment `json:"environment"`
}

func (id ID) followedPath() string { return path("followed", text.Digest(id.Task+"\n"+id.Root)) }

// NoteFollowed lists a task as followed, in this process's environment.
func NoteFollowed(id ID) error {
	data, _ := json.Marshal(Followed{id, environmentOf(os.Environ())}) // it holds nothing that cannot be encoded
	return disk.WriteSynced(id.followedPath(), data)
}

// DropFollowed takes it off that list.
func DropFollowed(id ID) { _ = os.Remove(id.followedPath()) }

// AllFollowed returns the list.
func AllFollowed() (all []Followed) {
	entries, _ := os.ReadDir(path("followed")) // with no folder, none is
	for _, entry := range entries {
		if f, err := disk.ReadJSON[Followed](path("followed", entry.Name())); err == nil {
			all = append(all, f)
		}
	}
	return all
}
