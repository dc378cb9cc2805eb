package secret

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/text"
	"okstra/internal/text/textfile"
)

const (
	// A file that is larger holds data, and a folder that has more files holds dependencies or a build.
	largestSettings = 1 << 20
	fullestFolder   = 200
)

var (
	dependencies = strings.Fields(".git node_modules bower_components vendor site-packages .venv venv __pycache__ .tox target build dist .next .cache .gradle .terraform Pods")
	settingsExts = strings.Fields(".env .json .jsonc .yaml .yml .ini .cfg .conf .config .toml .properties .tfvars .tfstate .txt .pem .key .p8 .asc .bak .old .local .secret .token")
	keyStoreExts = strings.Fields(".p12 .pfx .jks .keystore .ppk .kdbx")

	dotenvName = text.Pattern(`(?i)^\.env(?:$|[._-])|\.env$|^\.dev\.vars$`)
	sampleName = text.Pattern(`(?i)example|sample|template|\.dist$|\.defaults$|\.schema$`)
	loginsName = text.Pattern(`(?i)secret|credential|password|token|\.key$|^[._](?:netrc|pgpass|npmrc|pypirc|envrc)$`)
)

func isKeyStore(name string) bool {
	return slices.Contains(keyStoreExts, strings.ToLower(path.Ext(name)))
}

// holdsSettings tells a file of settings or keys from code and prose, by its name.
func holdsSettings(name string) bool {
	base := strings.ToLower(path.Base(name))
	ext := path.Ext(strings.TrimPrefix(base, "."))
	return (ext == "" && !strings.HasSuffix(base, "file")) || slices.Contains(settingsExts, ext) || (strings.HasPrefix(base, ".") && dotenvName().MatchString(base))
}

// read returns a small file's bytes. What cannot be read here cannot be copied for a worker either.
func read(file string) []byte {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > largestSettings {
		return nil
	}
	data, _ := os.ReadFile(file)
	return data
}

func decode(data []byte) string { return textfile.Normalize(textfile.Decode(data)) }

// InCopied returns the secrets in the files of a checkout that the patterns of worktree.copy name.
func InCopied(ctx context.Context, root string, patterns []string) (values []Value) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(root), path.Clean(pattern)) // the copying reports a bad pattern
		for _, name := range names {
			if data := read(filepath.Join(root, name)); data != nil {
				values = append(values, inFile(name, data, true)...)
			}
			for _, inner := range filesBelow(root, name) {
				if holdsSettings(inner) || isKeyStore(inner) {
					values = append(values, inFile(inner, read(filepath.Join(root, inner)), dotenvName().MatchString(path.Base(inner)))...)
				}
			}
		}
	}
	var words []string
	for _, v := range values {
		if !random(v.Text, shortestSecret) {
			words = append(words, v.Text)
		}
	}
	used := git.Repo{Dir: root}.Holding(ctx, words, "HEAD")
	for i, v := range values {
		values[i].Common = slices.Contains(used, v.Text)
	}
	return values
}

// filesBelow lists the files in a folder of root, but for dependencies.
func filesBelow(root, folder string) (files []string) {
	_ = fs.WalkDir(os.DirFS(root), folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || (name == folder && !entry.IsDir()):
		case entry.IsDir() && slices.Contains(dependencies, path.Base(name)):
			return fs.SkipDir
		case len(files) == fullestFolder: // only what lies at its top is a person's
			files = nil
			top, _ := os.ReadDir(filepath.Join(root, folder))
			for _, entry := range top[:min(len(top), fullestFolder)] {
				files = append(files, path.Join(folder, entry.Name()))
			}
			return fs.SkipAll
		case !entry.IsDir():
			files = append(files, name)
		}
		return nil
	})
	return files
}

// inFile returns a file's secrets. With byLooks, a value that looks like a key is one under any name.
func inFile(name string, data []byte, byLooks bool) (values []Value) {
	const sample = 32
	content := decode(data)
	if isKeyStore(name) && len(data) > 4*sample {
		middle, _, _ := strings.Cut(strings.TrimLeft(string(data[len(data)/2:][:sample]), "\n"), "\n")
		if len(middle) >= shortestSecret && !typed(middle) {
			return []Value{{Name: markable(path.Base(name)), Text: middle}}
		}
	}
	if strings.Contains(content, "\x00") || sampleName().MatchString(path.Base(name)) {
		return nil
	}
	for _, s := range slices.DeleteFunc(settingsOf(name, content), setting.unfilled) {
		if byLooks || s.named() || s.name == path.Base(name) || keysIn(s.value) != nil {
			values = append(values, s.values()...)
		} else {
			values = append(values, s.password()...)
		}
	}
	return values
}

// Files returns those of a checkout's files that are there to hold secrets: a dotenv file, a key, a file of logins.
// Code with a secret in it is not among them, since that has to be read and mended.
func Files(root string, names []string) []string {
	scanner := OfEnv()
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		base := path.Base(name)
		if !holdsSettings(name) {
			return !isKeyStore(name)
		}
		if dotenvName().MatchString(base) && !sampleName().MatchString(base) {
			return false
		}
		content := decode(read(filepath.Join(root, name)))
		if strings.HasPrefix(content, "#!") || strings.Contains(content, "\x00") {
			return true
		}
		if at := keyHeader().FindStringIndex(strings.TrimSpace(text.Head(content, 100))); (at != nil && at[0] == 0) || scanner.Redact(content) != content {
			return false
		}
		logins := loginsName().MatchString(base)
		return sampleName().MatchString(base) || !slices.ContainsFunc(settingsOf(name, content), func(s setting) bool {
			return !s.unfilled() && ((s.named() && (logins || s.keyLike()) && s.values() != nil) || (logins && s.password() != nil))
		})
	})
}
