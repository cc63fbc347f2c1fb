// Package files reads and writes the user's files, inside the one folder that MCP_FILES_DIR names.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// Read reads at most limit bytes of a file in folder. A path that leaves the folder, through .. or a link, is refused.
func Read(folder, path string, limit int) ([]byte, error) {
	relative := path
	if filepath.IsAbs(path) {
		relative, _ = filepath.Rel(folder, path) // a path on another volume becomes empty, which is no file
	}
	refusal := fault.Invalid("%s is not a file in the server's files folder.", jsonvalue.Quote(path)).
		Then("Files are read only from %s (MCP_FILES_DIR). Ask the user to put the file there.", folder)
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, refusal
	}
	defer root.Close()
	if info, err := root.Stat(relative); err != nil || !info.Mode().IsRegular() {
		if near := nearestFiles(root, filepath.Base(path)); len(near) > 0 {
			return nil, refusal.Also("The nearest names there are %s.", jsonvalue.Encode(near))
		}
		return nil, refusal
	}
	file, err := root.Open(relative)
	if err != nil {
		return nil, refusal
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}

func nearestFiles(root *os.Root, name string) []string {
	entries, _ := fs.ReadDir(root.FS(), ".") // a folder that cannot be listed has nothing to suggest
	var all []string
	for _, entry := range entries {
		if entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(entry.Name(), "~$") { // Excel's lock file
			all = append(all, entry.Name())
		}
	}
	return spelling.Nearest(strings.TrimSuffix(name, filepath.Ext(name)), all)
}

// Save writes a new file that only the user can read, and returns its path. If the name is taken, the new file
// gets a number. The data goes to a hidden file first, so that a failure never leaves part of it under the real name.
func Save(folder, name string, data []byte) (string, error) {
	path, err := save(folder, name, data)
	if err != nil {
		return "", fault.New(fault.NotConfigured, "The file could not be saved: %v.", err).
			Then("Set MCP_FILES_DIR to a folder that the server may write to, and that has room.").Because(err)
	}
	return path, nil
}

func save(folder, name string, data []byte) (string, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(folder, ".saving-*")
	if err != nil {
		return "", err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err = errors.Join(err, draft.Close()); err != nil {
		return "", err
	}
	path, err := reserve(folder, name)
	if err != nil {
		return "", err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}

// reserve creates an empty file under the first free name of "plan.pdf", "plan (2).pdf" and so on.
func reserve(folder, name string) (string, error) {
	extension := filepath.Ext(name)
	path := filepath.Join(folder, name)
	for n := 2; ; n++ {
		empty, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			return path, empty.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		path = filepath.Join(folder, fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), n, extension))
	}
}

// SafeName reduces a name from outside to one that is a plain, visible file on every system.
func SafeName(suggested, fallback string) string {
	name := strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || strings.ContainsRune(`<>:"|?*`, r) {
			return '_'
		}
		return r
	}, suggested[strings.LastIndexAny(suggested, `/\`)+1:])
	if name = strings.Trim(name, ". "); len(name) > 150 {
		name = strings.ToValidUTF8(name[:130]+name[len(name)-20:], "")
	}
	if name == "" || !filepath.IsLocal(name) {
		return fallback
	}
	return name
}
