package server

import (
	"encoding/json"
	"os"
	"path/filepath"
)

const clientFileName = "client.json"

// ClientFile lies in the data folder, and lets commands on the server's own
// machine find it and get in. Whoever can read it could read the database too.
type ClientFile struct {
	URL string `json:"url"`
	Key string `json:"key"`
}

// FindClientFile reads the file in dir. If dir is the default and has none, it
// reads that of the user's latest server.
func FindClientFile(dir string) (ClientFile, error) {
	local, err := readClientFile(dir)
	if err == nil || dir != DefaultDataDir {
		return local, err
	}
	latest, _ := os.ReadFile(pointerFile())
	return readClientFile(string(latest))
}

func readClientFile(dir string) (local ClientFile, err error) {
	data, err := os.ReadFile(filepath.Join(dir, clientFileName))
	if err != nil {
		return local, err
	}
	err = json.Unmarshal(data, &local)
	return local, err
}

// pointerFile holds the path of the user's latest data folder, so that client
// commands work from any directory.
func pointerFile() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "hopline", "data-folder")
}

func writeClientFile(dir string, local ClientFile) error {
	// Only a convenience, which a service account with no home does without.
	if path, err := filepath.Abs(dir); err == nil && dir == DefaultDataDir && os.MkdirAll(filepath.Dir(pointerFile()), 0o700) == nil {
		_ = os.WriteFile(pointerFile(), []byte(path), 0o600)
	}
	data, err := json.Marshal(local)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, clientFileName), data, 0o600)
}
