// Package settings fills in flags from the environment and from a TOML file. A
// flag beats the environment, which beats the file.
//
// Only flags that were marked take part. The fields of an operation's input do
// not: MOOT_REQUEST_ID names the running task, and must not name its children.
//
// The package makes no compatibility promise.
package settings

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"

	"github.com/moot/moot/contracts"
)

const (
	annotation = "setting"
	// FileFlag is the flag that names the file.
	FileFlag = "config"
)

// Mark makes settings of the flags that the set has now.
func Mark(flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) { flag.Annotations = map[string][]string{annotation: nil} })
}

// Marked reports whether a flag is a setting.
func Marked(flag *pflag.Flag) bool {
	_, marked := flag.Annotations[annotation]
	return marked
}

// Variable is the name of a setting in the environment.
func Variable(name string) string {
	return "MOOT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// Apply sets the settings that the command line left out. Their Changed stays
// false. known has the settings of all commands, since these share one file.
func Apply(flags *pflag.FlagSet, known []string) (err error) {
	path := os.Getenv(Variable(FileFlag))
	if flag := flags.Lookup(FileFlag); flag != nil && flag.Changed {
		path = flag.Value.String()
	}
	file, err := readFile(path, known)
	if err != nil {
		return err
	}
	flags.VisitAll(func(flag *pflag.Flag) {
		if err != nil || flag.Changed || !Marked(flag) {
			return
		}
		source, values := path+": "+flag.Name, file[flag.Name]
		if text := os.Getenv(Variable(flag.Name)); text != "" {
			source, values = Variable(flag.Name), []string{text}
		}
		if _, list := flag.Value.(pflag.SliceValue); !list && len(values) > 1 {
			err = fmt.Errorf("%s takes one value, and has %d", source, len(values))
			return
		}
		for _, value := range values {
			if problem := flag.Value.Set(value); problem != nil {
				err = fmt.Errorf("%s is not a valid %s: %w", source, flag.Value.Type(), problem)
			}
		}
	})
	return err
}

func readFile(path string, known []string) (map[string][]string, error) {
	if path == "" {
		return nil, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the settings: %w", err)
	}
	var document map[string]any
	if err := toml.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &document); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return nil, fmt.Errorf("%s, line %d: %w", path, line, err)
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	file := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(document)) {
		name := strings.ReplaceAll(key, "_", "-")
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s: unknown key %q: the nearest is %q", path, key, contracts.Nearest(name, known))
		}
		if _, twice := file[name]; twice {
			return nil, fmt.Errorf("%s: %q is given twice: keep one", path, name)
		}
		if file[name], err = flatten(document[key]); err != nil {
			return nil, fmt.Errorf("%s: %s %w", path, key, err)
		}
	}
	return file, nil
}

// flatten gives a value as it would be typed: a list as a repeated flag, and a
// table as a repeated K=V.
func flatten(value any) (texts []string, err error) {
	add := func(prefix string, item any) {
		switch item.(type) {
		case string, bool, int64, float64:
			texts = append(texts, prefix+fmt.Sprint(item))
		default:
			err = errors.New("must be a string, a number, true or false, or a list or table of those")
		}
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			add("", item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			add(key+"=", value[key])
		}
	default:
		add("", value)
	}
	return texts, err
}

// ReadSecret reads a file that holds a token or a secret and nothing else.
func ReadSecret(path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	secret := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	if secret == "" {
		return "", fmt.Errorf("%s is empty", path)
	}
	return secret, nil
}
