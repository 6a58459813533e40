package target

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/moot/moot/client"
)

type login struct {
	Addrs      []string `json:"addrs"`
	Token      string   `json:"token"`
	Domain     string   `json:"domain,omitzero"`
	CA         string   `json:"ca,omitzero"`
	AllowPlain bool     `json:"allow_plain,omitzero"`
}

func loginPath() (string, error) {
	folder := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(folder) {
		var err error
		if folder, err = os.UserConfigDir(); err != nil {
			return "", fmt.Errorf("find the folder for the login: %w", err)
		}
	}
	return filepath.Join(folder, "moot", "login.json"), nil
}

// loadLogin gives the zero login if none is saved.
func loadLogin() (login, error) {
	path, err := loginPath()
	if err != nil {
		return login{}, nil //nolint:nilerr // a user without a home has no login
	}
	var saved login
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &saved)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return login{}, fmt.Errorf(`the login in %s cannot be read (%w): run "moot logout", then "moot login"`, path, err)
	}
	return saved, nil
}

// covers reports that there is a login, and that no address is foreign to it.
func (l login) covers(addrs []string) bool {
	return len(l.Addrs) > 0 && !slices.ContainsFunc(addrs, func(addr string) bool { return !slices.Contains(l.Addrs, canonical(addr)) })
}

func (l login) fill(cfg client.Config) client.Config {
	if len(cfg.Addrs) == 0 {
		cfg.Addrs = l.Addrs
	}
	if len(cfg.CA) == 0 {
		cfg.CA = []byte(l.CA)
	}
	cfg.Token, cfg.Domain = cmp.Or(cfg.Token, l.Token), cmp.Or(cfg.Domain, l.Domain)
	cfg.AllowPlainHTTP = cfg.AllowPlainHTTP || l.AllowPlain
	return cfg
}

// SaveLogin keeps cfg for later commands, in a file that only the user can read.
func SaveLogin(cfg client.Config) (path string, err error) {
	if path, err = loginPath(); err != nil {
		return "", err
	}
	content, err := json.MarshalIndent(login{
		Addrs: URLs(cfg.Addrs), Token: cfg.Token, Domain: cfg.Domain, CA: string(cfg.CA), AllowPlain: cfg.AllowPlainHTTP,
	}, "", "  ")
	if err == nil {
		err = replaceFile(path, append(content, '\n'))
	}
	if err != nil {
		return "", fmt.Errorf("save the login: %w", err)
	}
	return path, nil
}

func replaceFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "login-*") // mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// ForgetLogin removes the saved login, and reports whether there was one.
func ForgetLogin() (bool, error) {
	path, err := loginPath()
	if err == nil {
		err = os.Remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
