module github.com/moot/moot/bench

go 1.26.0

replace github.com/moot/moot => ../

require (
	github.com/prometheus/procfs v0.22.0
	github.com/moot/moot v0.0.0
	golang.org/x/sync v0.25.0
)

require (
	github.com/agnivade/levenshtein v1.2.2 // indirect
	github.com/go-json-experiment/json v1.27.2 // indirect
	golang.org/x/sys v0.50.0 // indirect
)
