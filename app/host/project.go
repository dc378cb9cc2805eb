package host

import (
	"path/filepath"
	"sync"

	"okstra/phases/lead"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/store"
	"okstra/phases"
	"okstra/phases/catalog"
)

var taskTypes = sync.OnceValue(catalog.Types)

// TaskTypes returns the catalog, whose profiles are read once.
func TaskTypes() []lead.TaskType { return taskTypes() }

// EngineAt returns the engine of the project that holds dir. Build names this okstra.
func EngineAt(dir, build string) (*phases.Engine, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	root, err := git.Root(dir)
	if err != nil {
		return nil, err
	}
	engine := &phases.Engine{
		Store: store.Open(root), Types: taskTypes(), Build: build,
		Config: func() (config.Config, error) { return config.Load(root) },
	}
	if folder, err := filepath.Rel(root, dir); err == nil && folder != "." && filepath.IsLocal(folder) {
		engine.Folder = folder
	}
	return engine, nil
}
