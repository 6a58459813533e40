# Only Go and make are needed.

.PHONY: build install demo test race lint bench

build:
	CGO_ENABLED=0 go build -o bin/moot ./cmd/moot

install:
	CGO_ENABLED=0 go install ./cmd/moot

demo: build
	bin/moot demo

test:
	go test ./...

# The race detector needs a C compiler.
race:
	MOOT_TEST_RACE=1 go test -race -timeout 15m ./...

lint:
	go vet ./...
	golangci-lint run

# For example: make bench BENCH="-cases go64 -rounds 5"
bench:
	cd bench && CGO_ENABLED=0 go build -o ../bin/bench . && exec ../bin/bench -json ../bin/bench.json $(BENCH)
