// Command grafana writes moot's dashboards into the folder dashboards. It is a
// module of its own, so that Grafana's SDK stays out of moot's go.mod.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

func main() {
	files, err := render()
	if err != nil {
		log.Fatal(err)
	}
	for path, content := range files {
		if err := os.WriteFile(path, content, 0o644); err != nil {
			log.Fatalf("%v: run this in deploy/grafana", err)
		}
	}
}

// render gives each dashboard's JSON by its path.
func render() (map[string][]byte, error) {
	files := map[string][]byte{}
	for name, b := range map[string]*board{"swarm": swarm(), "work": work()} {
		built, err := b.Build()
		if err != nil {
			return nil, fmt.Errorf("build %s: %w", name, err)
		}
		content, err := json.MarshalIndent(built, "", "  ")
		if err != nil {
			return nil, fmt.Errorf("encode %s: %w", name, err)
		}
		files[filepath.Join("dashboards", name+".json")] = append(content, '\n')
	}
	return files, nil
}
